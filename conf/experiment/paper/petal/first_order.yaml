# @package _global_
optimizer: {rate: 5e-3, decay: 1e-3, batch: 128}
