# @package _global_
defaults:
  - _complex_domains
sampler: {interior: 664, boundary: 340}
weights: {boundary: 1000}
test: {points: 14400, boundary_points: 6300}
published:
  optimizer=adam: {max_error: 6e-3}
