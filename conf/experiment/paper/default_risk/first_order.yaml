# @package _global_
optimizer: {rate: 8e-3}
