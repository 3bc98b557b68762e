name: rbf
description: Layers of Gaussians for linear problems, one Gaussian for each k-means cluster
methods: [rbf]
clusters: 40  # in each region and layer
layers: 10  # at most, dropped ones included
patience: 4  # layers dropped in a row before giving up
population: 40  # of the genetic algorithm for the widths
generations: 100  # at most; 0 keeps the best of the first population
