# @package _global_
optimizer: {steps: 500}
