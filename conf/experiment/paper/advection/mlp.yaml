# @package _global_
network: {depth: 1, width: 120, gain: 1.4}
