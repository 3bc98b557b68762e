# @package _global_
weights: {interior: 100, boundary: 1000, interface: 1000}
optimizer: {steps: 500, starts: 2}
