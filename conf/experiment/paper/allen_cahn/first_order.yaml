# @package _global_
optimizer: {rate: 5e-4}
