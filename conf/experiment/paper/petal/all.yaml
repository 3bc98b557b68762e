# @package _global_
sampler: {interior: 664, boundary: 340}
weights: {boundary: 1000}
test: {points: 14400, boundary_points: 6300}
