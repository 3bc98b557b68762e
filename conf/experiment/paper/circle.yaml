# @package _global_
defaults:
  - _interface
sampler: {interior: 400, interface: 200, boundary: 200}
test: {points: 10000}
when:
  network=msfn: {network: {width: 11, depth: 3, gain: 0.5}}
  network=msfn activation=silu: {network: {width: 9, scales: [2, 2.5]}}
  network=msfn activation=sigmoid: {network: {width: 9, depth: 4, gain: 0.7, scales: [0.6, 1]}}
  # Large weights lower the floor on the damping, which would otherwise hold the error up.
  optimizer=lm: {weights: {interior: 1e4, boundary: 1e7, interface: 1e7}, optimizer: {steps: 800}}
  optimizer=lm activation=sigmoid,silu: {weights: {interior: 1e6, boundary: 1e9, interface: 1e9}, optimizer: {steps: 1200, starts: 2}}
published:
  optimizer=adam activation=tanh: {relative_l2: 2.1810e-04}
  optimizer=lm activation=tanh: {relative_l2: 1.3241e-11}
  optimizer=lm activation=sigmoid: {relative_l2: 4.3823e-12}
  optimizer=lm activation=silu: {relative_l2: 3.9786e-12}
