# @package _global_
sampler: {steps: 20}
optimizer: {steps: 4000}
