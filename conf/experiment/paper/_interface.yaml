# @package _global_
# The interface paper. It leaves open the network's size, the number of steps and the weights.
defaults:
  - override /network: msfn
  - override /optimizer: lm
  - override /sampler: uniform
scaling: measure
weights: {boundary: 100, interface: 100}
when:
  network=msfn: {network: {grow: false}}
  optimizer=lm:
    optimizer: {damping: 1e8, least_damping: 1e-15, most_damping: 1e8, decrease: 3, increase: 2, tangent: false, steps: 600}
  optimizer=adam:
    optimizer: {steps: 30000, batch: 64, rate: 2e-2}
