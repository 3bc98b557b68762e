# @package _global_
weights: {boundary_0: 1000, boundary_1: 1000, boundary_2: 30, boundary_3: 30}
