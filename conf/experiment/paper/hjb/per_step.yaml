# @package _global_
network: {first_value: [0, 1]}
