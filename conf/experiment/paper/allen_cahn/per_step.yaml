# @package _global_
network: {first_value: [0.3, 0.6]}
