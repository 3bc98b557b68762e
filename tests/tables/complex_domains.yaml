title: Complex domains with the defaults
description: Relative L² error. The solution of `potential` is a polynomial, which the default basis holds exactly.
seeds: [0, 1, 2, 3, 4]
rows:
  - {name: poisson, overrides: [problem=poisson], target: 1e-12, ci: true}
  - {name: advection, overrides: [problem=advection], target: 1e-9, ci: true}
  - {name: petal, overrides: [problem=petal], target: 1e-9, ci: true}
  - {name: potential, overrides: [problem=potential], target: 1e-12, ci: true}
