name: lm
description: Levenberg-Marquardt, with uphill steps and correctors
methods: [collocation]
steps: null  # of each start; null: go on while it pays
damping: 1
least_damping: 1e-32
most_damping: 1e8
decrease: 3  # divides the damping after an accepted step
increase: 3  # multiplies it after a rejected one
uphill: true
correctors: 10  # further solves with each factorisation
tangent: true  # also try the undamped step in the network's tangent plane
restarts: 4  # from new weights, when a network that may not grow stalls at a high residual
starts: 1  # with `steps`: train so many times from new weights, and keep the least residual on fresh points
