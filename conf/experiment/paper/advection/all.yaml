# @package _global_
sampler: {interior: 500, boundary: 200}
weights: {boundary_0: 200, boundary_1: 50}
test: {points: 200000, boundary_points: 2000}
