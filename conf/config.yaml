# Later entries win, and the command line wins over all. A primary config of your own starts with
# `defaults: [pdebench, _self_]`, which includes this one.
defaults:
  - _self_
  - problem: flower
  - network: null       # null: the choice that suits the problem and the other choices
  - optimizer: null
  - sampler: null
  - preset: null
  - suited: ${problem},${preset},${network},${optimizer},${sampler}
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

activation: null        # null: the network's own
constraints: soft
scaling: auto
weights: {}             # a factor on a block of residuals, by its name
test:                   # where the answer is scored
  points: 10000
  boundary_points: 0
  grid: null
  against: null         # null: the exact solution; auto: without one, the default solver's answer; or FILE.csv
seed: 0
tol: null               # stop once estimated_error is below this
max_seconds: null       # off, so that a seed fixes the result
checkpoint_seconds: 5
plots: true

hydra:
  output_subdir: null
  job:
    name: pdebench
    chdir: false
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
