# @package _global_
sampler: {interior: 400, interface: 200, boundary: 200}
test: {points: 10000}
