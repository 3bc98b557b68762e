# @package _global_
defaults:
  - _interface
sampler: {interior: [160, 320], interface: 128, boundary: 128}
test: {grid: 201}
when:
  network=msfn: {network: {width: 11, depth: 3, gain: 0.7, scales: [0.1, 1]}}
  network=msfn activation=sigmoid: {network: {gain: 1, scales: [0.1, 0.5]}}
  optimizer=lm: {optimizer: {steps: 500}}
published:
  optimizer=adam activation=tanh: {relative_l2: 1.4700e-03}
  optimizer=lm activation=tanh: {relative_l2: 4.1374e-05}
  optimizer=lm activation=sigmoid: {relative_l2: 7.4543e-06}
  optimizer=lm activation=silu: {relative_l2: 9.9306e-08}
