# @package _global_
sampler: {interior: 500, boundary: 455}
weights: {boundary: 100}
test: {points: 100000, boundary_points: 2276}
