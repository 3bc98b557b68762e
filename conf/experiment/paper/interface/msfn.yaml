# @package _global_
network: {grow: false}
