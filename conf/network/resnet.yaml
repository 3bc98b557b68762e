name: resnet
description: Dense layers with skip connections
methods: [collocation]
width: 15
depth: 3
gain: 0.5  # the size of the first weights
per_region: false  # true: a network for each region; false: one that takes the region as an input
grow: true  # widen when Levenberg-Marquardt stalls
