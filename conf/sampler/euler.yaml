name: euler
description: BSDE paths by Euler-Maruyama steps
methods: [bsde]
steps: null  # in time, during training
paths: null  # fresh ones, for the value and its error estimate
antithetic: false
