name: densenet
description: Dense layers that all feed the output, from the inputs and their squares
methods: [collocation]
width: 12
depth: 3
gain: 0.5  # the size of the first weights
per_region: true  # true: a network for each region; false: one that takes the region as an input
grow: true  # widen when Levenberg-Marquardt stalls
