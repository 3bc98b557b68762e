problem:
  description: A rod with a sine load
  coordinates:
  - x
  define:
    k: 2
  domain:
    shape: box
    lower:
    - 0
    upper:
    - 1
  equations:
  - -k*u_xx = k*pi^2*sin(pi*x)
  boundary:
  - where: all
    conditions:
    - u = 0
  exact:
    u: sin(pi*x)
network:
  name: mlp
  description: Dense layers
  methods:
  - collocation
  width: 8
  depth: 3
  gain: 0.5
  per_region: false
  grow: true
optimizer:
  name: adam
  description: Adam, from optax
  methods:
  - collocation
  - bsde
  rate: null
  decay: null
  steps: 3000
  batch: null
sampler:
  name: adaptive
  description: Sobol points, more near surfaces and holes, moved to where the residual is large
  methods:
  - collocation
  - rbf
  interior: null
  boundary: null
  interface: null
  initial: null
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
  label: problems/rod.yaml
  overrides:
    plots: false
    network: mlp
    network.width: 8
    optimizer: adam
    optimizer.steps: 3000
  published: {}
  files: []
  original: null
  code_folders: []
