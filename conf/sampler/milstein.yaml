name: milstein
description: BSDE paths by Milstein steps, for a diagonal diffusion
methods: [bsde]
steps: null  # in time, during training
paths: null  # fresh ones, for the value and its error estimate
antithetic: false
