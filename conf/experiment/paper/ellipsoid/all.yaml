# @package _global_
sampler: {interior: 1500, interface: 240, boundary: 240}
test: {grid: 128}
