name: msfn
description: Multi-scale fusion network of the interface paper
methods: [collocation]
width: 8
depth: 3
gain: 0.5  # the size of the first weights
per_region: false  # true: a network for each region; false: one that takes the region as an input
grow: true  # widen when Levenberg-Marquardt stalls
scales: [1, 2]  # one sub-network for each
