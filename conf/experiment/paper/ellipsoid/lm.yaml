# @package _global_
weights: {boundary: 10, interface: 10}
