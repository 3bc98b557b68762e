problem:
  description: The mean square of a Brownian motion in two dimensions
  kind: bsde
  dimension: 2
  time:
  - 0
  - 1
  start: 1
  drift: 0
  diffusion: 1
  driver: 0
  terminal: dot(x, x)
  exact:
    u: dot(x, x) + 2*(1 - t)
network:
  name: shared
  description: BSDE problems, one network for all times; the value is a hedged mean over steered paths
  methods:
  - bsde
  width: 32
  depth: 2
optimizer:
  name: adam
  description: Adam, from optax
  methods:
  - collocation
  - bsde
  rate: null
  decay: null
  steps: 100
  batch: null
sampler:
  name: paths
  description: BSDE paths by exact steps where the process allows them, else by Euler's
  methods:
  - bsde
  steps: null
  paths: 2000
  antithetic: false
activation: null
constraints: soft
scaling: auto
weights: {}
test:
  points: 10000
  boundary_points: 0
  grid: null
  against: null
seed: 0
tol: null
max_seconds: null
checkpoint_seconds: 5.0
plots: false
origin:
  format: 3
  label: problems/walk.yaml
  overrides:
    plots: false
    optimizer.steps: 100
    sampler.paths: 2000
  published: {}
  files: []
  original: null
  code_folders: []
