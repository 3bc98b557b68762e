# Later sources win: this file, the chosen file of each group, method/, experiment/, the command line.
defaults:
  - _self_
  - problem: flower
  - network: null     # method/ holds the default network, optimizer and sampler for each kind of problem
  - optimizer: null
  - sampler: null
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

activation: null        # null: the network's own
constraints: soft
scaling: auto
weights: {}             # a factor on a block of residuals, by its name
test:                   # where the answer is scored against the exact solution
  points: 10000
  boundary_points: 0
  grid: null
seed: 0
tol: null               # stop once estimated_error is below this
max_seconds: null       # off, so that a seed fixes the result
checkpoint_seconds: 5
plots: true

hydra:
  output_subdir: null
  job:
    chdir: false
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
