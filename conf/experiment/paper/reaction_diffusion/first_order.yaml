# @package _global_
optimizer: {rate: 1e-2}
