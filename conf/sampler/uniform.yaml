name: uniform
description: Independent uniform points
methods: [collocation, rbf]
# Totals over the parts of each kind. A null follows the network's size.
interior: null  # or a list, with a count for each region
boundary: null
interface: null
initial: null
even_surfaces: false  # true: a grid on boundaries and interfaces
