# @package _global_
network: {depth: 3, gain: 1.5}
