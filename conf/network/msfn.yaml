name: msfn
description: Multi-scale fusion network of the interface paper
methods: [collocation]
width: 7
depth: 4
gain: 1  # the size of the first weights
per_region: false  # true: a network for each region; false: one that takes the region as an input
grow: true  # widen when Levenberg-Marquardt stalls
scales: [0.5, 1]  # one sub-network for each
