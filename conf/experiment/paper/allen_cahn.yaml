# @package _global_
defaults:
  - _bsde
sampler: {steps: 20}
optimizer: {rate: 5e-4, steps: 4000}
when:
  network=per_step: {network: {first_value: [0.3, 0.6]}}
