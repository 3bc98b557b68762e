# @package _global_
optimizer: {steps: 400, starts: 3}
