# @package _global_
# Large weights lower the floor on the damping, which would otherwise hold the error up.
weights: {interior: 1e6, boundary: 1e9, interface: 1e9}
optimizer: {steps: 700, starts: 2}
