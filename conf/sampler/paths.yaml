name: paths
description: BSDE paths by exact steps where the process allows them, else by Euler's
methods: [bsde]
steps: null  # in time, during training
paths: null  # fresh ones, for the value and its error estimate
antithetic: false
