# @package _global_
# The interface paper. It leaves open the network's size, the number of steps and the weights.
defaults:
  - override /network: msfn
  - override /optimizer: lm
  - override /sampler: uniform
scaling: measure
when:
  network=msfn: {network: {grow: false}}
  optimizer=lm:
    optimizer: {damping: 1e8, least_damping: 1e-15, most_damping: 1e8, decrease: 3, increase: 2, tangent: false, steps: 500}
    weights: {interior: 1e4, boundary: 1e5, interface: 1e5}
  optimizer=adam:
    optimizer: {steps: 10000}
    weights: {boundary: 100, interface: 100}
