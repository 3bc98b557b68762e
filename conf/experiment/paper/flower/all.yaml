# @package _global_
sampler: {interior: [160, 320], interface: 128, boundary: 128}
test: {grid: 201}
