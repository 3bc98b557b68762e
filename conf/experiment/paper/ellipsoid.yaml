# @package _global_
defaults:
  - _interface
sampler: {interior: 1500, interface: 240, boundary: 240}
test: {grid: 128}
when:
  optimizer=lm: {weights: {boundary: 10, interface: 10}}
  optimizer=adam: {weights: {boundary: 30, interface: 30}}
  network=msfn optimizer=lm activation=tanh,sigmoid,silu: {network: {scales: [0.25, 0.5]}}
  network=msfn optimizer=lm activation=silu: {network: {gain: 1.4}}
  optimizer=lm activation=sigmoid: {optimizer: {starts: 2}}
published:
  optimizer=adam activation=tanh: {relative_l2: 3.1283e-03}
  optimizer=lm activation=tanh: {relative_l2: 3.1265e-05}
  optimizer=lm activation=sigmoid: {relative_l2: 4.1338e-07}
  optimizer=lm activation=silu: {relative_l2: 2.3768e-07}
