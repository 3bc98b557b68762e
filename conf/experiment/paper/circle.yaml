# @package _global_
defaults:
  - _interface
sampler: {interior: 400, interface: 200, boundary: 200}
test: {points: 10000}
published:
  optimizer=adam activation=tanh: {relative_l2: 2.1810e-04}
  optimizer=lm activation=tanh: {relative_l2: 1.3241e-11}
  optimizer=lm activation=sigmoid: {relative_l2: 4.3823e-12}
  optimizer=lm activation=silu: {relative_l2: 3.9786e-12}
