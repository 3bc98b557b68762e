# @package _global_
network: {first_value: [40, 50]}
