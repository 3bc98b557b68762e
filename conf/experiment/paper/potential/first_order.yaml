# @package _global_
optimizer: {rate: 1e-2, decay: 1e-3}
