problem:
  description: A warm bar whose end is suddenly cooled
  coordinates:
  - x
  time:
  - 0
  - 1
  domain:
    shape: box
    lower:
    - 0
    upper:
    - 1
  equations:
  - u_t = u_xx/20
  initial:
  - u = 1
  boundary:
  - where: all
    conditions:
    - u = manufactured
  exact:
    u: erf(x/(sqrt(t/5) + 1e-300))
network:
  name: auto
  description: The spectral basis, then patches and a densenet if that falls short
  methods:
  - collocation
  spectral:
    most_parameters: 7000
    gigaflops: 2000
  patches:
    gigaflops: 1000
  densenet:
    width: 12
    depth: 3
    gain: 0.5
    per_region: true
    grow: true
optimizer:
  name: lm
  description: Levenberg-Marquardt, with uphill steps and correctors
  methods:
  - collocation
  steps: null
  damping: 1
  least_damping: 1.0e-32
  most_damping: 100000000.0
  decrease: 3
  increase: 3
  uphill: true
  correctors: 10
  tangent: true
  restarts: 4
  starts: 1
sampler:
  name: adaptive
  description: Sobol points, more near edges and corners, moved to where the residual is large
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
seed: 0
tol: 0.0001
max_seconds: null
checkpoint_seconds: 5.0
plots: false
origin:
  format: 1
  label: problems/chill.yaml
  overrides:
    plots: false
    tol: 0.0001
  published: {}
  files: []
  original: null
