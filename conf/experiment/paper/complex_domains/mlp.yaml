# @package _global_
# The paper states the network for one problem.
network: {width: 30, depth: 2, gain: 1, grow: false}
