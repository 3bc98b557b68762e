# @package _global_
defaults:
  - _complex_domains
sampler: {interior: 500, boundary: 200}
weights: {boundary_0: 200, boundary_1: 50}
test: {points: 200000, boundary_points: 2000}
when:
  optimizer=adam,rmsprop,adagrad: {optimizer: {rate: 6e-2, decay: 1e-3}}
  optimizer=adam,sgd,adadelta,rmsprop,adagrad: {optimizer: {steps: 120000, batch: 256}}
  network=mlp: {network: {depth: 1, width: 120, gain: 1.4}}
published:
  optimizer=adam: {max_error: 8e-3}
