# @package _global_
# The source paper's points, weights, optimizer constants and test set
defaults:
  - override /preset: paper
