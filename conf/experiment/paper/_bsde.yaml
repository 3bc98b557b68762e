# @package _global_
defaults:
  - override /network: per_step
  - override /optimizer: adam
  - override /sampler: euler
optimizer: {batch: 64, decay: 1}
