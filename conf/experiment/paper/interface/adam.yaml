# @package _global_
optimizer: {steps: 30000, batch: 64, rate: 2e-2}
