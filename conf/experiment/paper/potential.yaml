# @package _global_
defaults:
  - _complex_domains
sampler: {interior: 500, boundary: 455}
weights: {boundary: 100}
test: {points: 100000, boundary_points: 2276}
when:
  optimizer=adam,rmsprop,adagrad: {optimizer: {rate: 1e-2, decay: 1e-3}}
published:
  optimizer=adam: {max_error: 1e-2}
