title: Complex domains with the paper's settings
description: The largest pointwise error after training by Adam, against the larger end of the published range.
overrides: [experiment=paper, optimizer=adam]
seeds: [0, 1, 2]
rows:
  - {name: poisson, overrides: [problem=poisson], metric: max_error, ci: true}
  - {name: advection, overrides: [problem=advection], metric: max_error, ci: true}
  - {name: petal, overrides: [problem=petal], metric: max_error, ci: true}
  - {name: potential, overrides: [problem=potential], metric: max_error, ci: true}
