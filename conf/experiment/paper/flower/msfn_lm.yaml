# @package _global_
network: {scales: [0.1, 0.5]}
