title: The paper's BSDE method by hidden layers
description: >-
  The relative error of Y0 on reaction_diffusion after the paper's 24,000 steps. Our copy of the paper has
  lost its figures for this table, and says only that the error falls as layers are added. The targets are ours.
overrides: [experiment=paper, problem=reaction_diffusion]
seeds: [0]
rows:
  - {name: no hidden layer, overrides: [network.depth=0], target: 5e-2}
  - {name: 1 hidden layer, overrides: [network.depth=1], target: 2e-2}
  - {name: 2 hidden layers, overrides: [network.depth=2], target: 2e-2}
  - {name: 3 hidden layers, overrides: [network.depth=3], target: 2e-2}
  - {name: 4 hidden layers, overrides: [network.depth=4], target: 2e-2}
