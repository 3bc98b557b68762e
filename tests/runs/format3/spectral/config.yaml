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
    u: log((x + 0.5)^2 + y^2)
network:
  name: auto
  description: The spectral basis while it converges fast, then patches, or a densenet where none apply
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
tol: 1.0e-09
max_seconds: null
checkpoint_seconds: 5.0
plots: false
origin:
  format: 3
  label: problems/plate.yaml
  overrides:
    plots: false
    problem.exact.u: log((x + 0.5)^2 + y^2)
    tol: 1.0e-09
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
