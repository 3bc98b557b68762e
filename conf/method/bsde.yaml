# @package _global_
defaults:
  - override /network: shared
  - override /optimizer: adam
  - override /sampler: paths
