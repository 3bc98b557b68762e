# @package _global_
network: {width: 9, depth: 3, gain: 1.2, scales: [0.25, 0.5]}
