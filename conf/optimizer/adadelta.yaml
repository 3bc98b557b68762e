name: adadelta
description: Adadelta, from optax
methods: [collocation, bsde]
# A null leaves the choice to the method.
rate: null
decay: null  # the last rate as a share of the first
steps: null
batch: null  # points or paths in a step
