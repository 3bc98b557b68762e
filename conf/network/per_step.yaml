name: per_step
description: BSDE problems, Han, Jentzen and E's batch-normalised network for each time step
methods: [bsde]
width: null  # null: the dimension plus 10
depth: 2  # hidden layers
first_value: null  # [low, high], from which Y0 is drawn; null: the mean of a few paths
