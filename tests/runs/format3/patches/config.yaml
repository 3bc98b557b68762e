problem:
  coordinates:
  - x
  time:
  - 0
  - 1
  define:
    front: 1/(1 + exp(10*(x - 0.2 - t/2)))
  domain:
    shape: box
    lower:
    - 0
    upper:
    - 1
  equations:
  - u_t + u*u_x = u_xx/20
  initial:
  - u = front
  boundary:
  - where: all
    conditions:
    - u = front
  exact:
    u: front
network:
  name: patches
  description: Polynomials on patches that follow the solution; steady in the plane, or on a line with time
  methods:
  - collocation
  gigaflops: 1000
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
  label: problems/front.yaml
  overrides:
    plots: false
    network: patches
  published: {}
  files: []
  original: null
  code_folders: []
