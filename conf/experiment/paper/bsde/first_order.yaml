# @package _global_
optimizer: {batch: 64, decay: 1}
