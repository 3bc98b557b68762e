title: Hard constraints
description: The Dirichlet conditions hold by construction. All other settings are the defaults.
overrides: [constraints=hard]
seeds: [0, 1, 2]
rows:
  - {name: poisson, overrides: [problem=poisson], target: 1e-9, ci: true}
  - {name: petal, overrides: [problem=petal], target: 1e-6}
  - {name: a convex pentagon, overrides: [problem=./problems/pentagon.yaml], target: 1e-6, ci: true}
