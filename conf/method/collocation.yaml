# @package _global_
defaults:
  - override /network: auto
  - override /optimizer: lm
  - override /sampler: adaptive
