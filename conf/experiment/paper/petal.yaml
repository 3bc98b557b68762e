# @package _global_
defaults:
  - _complex_domains
  - override /sampler: grid
sampler: {interior: 664, boundary: 340}
weights: {boundary: 1000}
test: {points: 14400, boundary_points: 6300}
when:
  optimizer=adam,rmsprop,adagrad: {optimizer: {rate: 5e-3, decay: 1e-3}}
  optimizer=adam,sgd,adadelta,rmsprop,adagrad: {optimizer: {batch: 128}}
  network=mlp: {network: {depth: 3, gain: 1.5}}
published:
  optimizer=adam: {max_error: 6e-3}
