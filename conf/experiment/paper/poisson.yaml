# @package _global_
defaults:
  - _complex_domains
sampler: {interior: 500, boundary: 200}
when:
  method=collocation: {weights: {boundary_0: 1000, boundary_1: 1000, boundary_2: 30, boundary_3: 30}}
  method=rbf: {sampler: {interior: 1600, boundary: 400}}
test: {points: 200000, boundary_points: 2000}
published:
  optimizer=adam: {max_error: 1e-2}
