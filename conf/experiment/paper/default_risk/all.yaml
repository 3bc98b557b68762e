# @package _global_
sampler: {steps: 40}
optimizer: {steps: 6000}
