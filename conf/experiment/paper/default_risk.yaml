# @package _global_
defaults:
  - _bsde
sampler: {steps: 40}
optimizer: {rate: 8e-3, steps: 6000}
when:
  network=per_step: {network: {first_value: [40, 50]}}
published:
  all: {relative_l2: 4.6e-3}
