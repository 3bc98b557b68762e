# @package _global_
sampler: {interior: 1600, boundary: 400}
