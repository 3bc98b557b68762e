# @package _global_
# The interface paper leaves open the network's size, the number of steps and the weights.
scaling: measure
weights: {boundary: 100, interface: 100}
