# @package _global_
# The paper states the rate and the steps for one problem.
optimizer: {rate: 1e-3, decay: 1, steps: 30000, batch: 64}
