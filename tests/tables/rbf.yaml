title: RBF networks
description: >-
  poisson has the paper's 1,600 interior and 400 boundary points, 40 clusters a layer and the genetic
  algorithm. front is tests/rbf/problems/front.yaml, with the default points.
seeds: [0, 1, 2, 3, 4]
rows:
  - name: poisson, rbf, 1 layer
    overrides: [problem=poisson, sampler.interior=1600, sampler.boundary=400, network=rbf, network.layers=1]
    target: 1e-4
  - name: poisson, rbf, up to 10 layers
    overrides: [problem=poisson, sampler.interior=1600, sampler.boundary=400, network=rbf]
    target: 1e-5
    ci: true
  - name: poisson, compound_rbf
    overrides: [problem=poisson, sampler.interior=1600, sampler.boundary=400, network=compound_rbf]
    target: 1e-9
    ci: true
  - name: front, compound_rbf, 1 layer
    overrides: [problem=../rbf/problems/front.yaml, network=compound_rbf, network.layers=1]
    target: 1e-1
    seeds: [0, 1, 2]
  - name: front, compound_rbf, 2 layers
    overrides: [problem=../rbf/problems/front.yaml, network=compound_rbf, network.layers=2]
    target: 5e-4
    seeds: [0, 1, 2]
    ci: true
