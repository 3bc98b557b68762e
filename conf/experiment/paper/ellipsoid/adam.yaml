# @package _global_
weights: {boundary: 30, interface: 30}
