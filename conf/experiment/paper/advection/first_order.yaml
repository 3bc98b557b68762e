# @package _global_
optimizer: {rate: 6e-2, decay: 1e-3, steps: 120000, batch: 256}
