# @package _global_
network: {width: 11, depth: 3, gain: 0.5}
