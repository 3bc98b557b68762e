name: adaptive
description: Sobol points, more near surfaces and holes, moved to where the residual is large
methods: [collocation, rbf]
# Totals over the parts of each kind. A null follows the network's size.
interior: null  # or a list, with a count for each region
boundary: null
interface: null
initial: null
