# @package _global_
defaults:
  - _bsde
sampler: {steps: 20}
optimizer: {rate: 1e-2, steps: 2000}
when:
  network=per_step: {network: {first_value: [0, 1]}}
