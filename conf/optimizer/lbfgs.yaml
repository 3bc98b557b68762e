name: lbfgs
description: L-BFGS with a line search, from optax
methods: [collocation]
steps: null
