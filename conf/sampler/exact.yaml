name: exact
description: BSDE paths by exact steps, for Brownian, geometric and Ornstein-Uhlenbeck processes
methods: [bsde]
steps: null  # in time, during training
paths: null  # fresh ones, for the value and its error estimate
antithetic: false
