# @package _global_
sampler: {interior: 500, boundary: 200}
test: {points: 200000, boundary_points: 2000}
