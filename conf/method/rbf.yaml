# @package _global_
defaults:
  - override /network: compound_rbf
  - override /optimizer: lstsq
  - override /sampler: adaptive
