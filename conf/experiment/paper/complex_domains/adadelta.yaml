# @package _global_
# Adadelta sets its own step.
optimizer: {rate: 1, decay: 1}
