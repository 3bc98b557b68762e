# @package _global_
network: {width: 9, scales: [2, 2.5]}
