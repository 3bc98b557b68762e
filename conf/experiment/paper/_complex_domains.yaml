# @package _global_
# The paper on complex domains. It states the rate and the steps for one problem, and the network for another.
defaults:
  - override /network: mlp
  - override /optimizer: adam
  - override /sampler: uniform
when:
  sampler=uniform: {sampler: {even_surfaces: true}}
  network=mlp: {network: {width: 30, depth: 2, gain: 1, grow: false}}
  method=collocation: {scaling: none}
  optimizer=adam,sgd,adadelta,rmsprop,adagrad: {optimizer: {rate: 1e-3, decay: 1, steps: 30000, batch: 64}}
  # Plain descent diverges at that rate under the paper's weights, and Adadelta sets its own step.
  optimizer=sgd: {optimizer: {rate: 1e-5}}
  optimizer=adadelta: {optimizer: {rate: 1}}
