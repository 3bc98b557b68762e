# @package _global_
sampler: {steps: 30}
optimizer: {steps: 24000}
