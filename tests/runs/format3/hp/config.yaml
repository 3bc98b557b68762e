problem:
  description: A harmonic function on a triangle that is read from a file
  coordinates:
  - x
  - y
  domain:
    shape: polygon
    file: triangle.csv
  equations:
  - lap(u) = 0
  boundary:
  - where: all
    conditions:
    - u = manufactured
  exact:
    u: log((x + 0.05)^2 + y^2)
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
tol: 1.0e-07
max_seconds: null
checkpoint_seconds: 5.0
plots: false
origin:
  format: 3
  label: problems/plate.yaml
  overrides:
    plots: false
    network: patches
    problem.exact.u: log((x + 0.05)^2 + y^2)
    tol: 1.0e-07
  published: {}
  files:
  - triangle.csv
  original:
    description: A harmonic function on a triangle that is read from a file
    coordinates:
    - x
    - y
    domain:
      shape: polygon
      file: triangle.csv
    equations:
    - lap(u) = 0
    boundary:
    - where: all
      conditions:
      - u = manufactured
    exact:
      u: exp(x)*cos(y)
  code_folders: []
