name: lstsq
description: Regularised linear least squares, for the RBF networks
methods: [rbf]
ridge: null  # relative to each column's norm; null: chosen on held-out points
