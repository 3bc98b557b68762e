name: shared
description: BSDE problems, one network for all times; the value is a hedged mean over steered paths
methods: [bsde]
width: 32
depth: 2  # hidden layers
