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
    u: exp(x)*cos(y)
network:
  name: rbf
  description: Layers of Gaussians for linear problems, one Gaussian for each k-means cluster
  methods:
  - rbf
  clusters: 10
  layers: 10
  patience: 4
  population: 40
  generations: 100
optimizer:
  name: lstsq
  description: Regularised linear least squares, for the RBF networks
  methods:
  - rbf
  ridge: null
sampler:
  name: adaptive
  description: Sobol points, more near surfaces and holes, moved to where the residual is large
  methods:
  - collocation
  - rbf
  interior: 200
  boundary: 60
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
  label: problems/plate.yaml
  overrides:
    plots: false
    network: rbf
    network.clusters: 10
    sampler.interior: 200
    sampler.boundary: 60
  published: {}
  files:
  - triangle.csv
  original: null
  code_folders: []
