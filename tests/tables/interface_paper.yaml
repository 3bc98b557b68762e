title: Interface problems with the paper's settings
description: >-
  Relative L² error of the multi-scale fusion network, on the paper's points and test sets. Each problem has one setting for
  each optimizer, whatever the activation. None was tuned on these seeds, 10 to 14.
overrides: [experiment=paper]
seeds: [10, 11, 12, 13, 14]
rows:
  - {name: "circle, Adam, tanh", overrides: [problem=circle, optimizer=adam, activation=tanh], ci: true}
  - {name: "circle, LM, tanh", overrides: [problem=circle, optimizer=lm, activation=tanh], ci: true}
  - {name: "circle, LM, sigmoid", overrides: [problem=circle, optimizer=lm, activation=sigmoid], ci: true, missed: true}
  - {name: "circle, LM, SiLU", overrides: [problem=circle, optimizer=lm, activation=silu], ci: true, missed: true}
  - {name: "flower, Adam, tanh", overrides: [problem=flower, optimizer=adam, activation=tanh], ci: true}
  - {name: "flower, LM, tanh", overrides: [problem=flower, optimizer=lm, activation=tanh], ci: true}
  - {name: "flower, LM, sigmoid", overrides: [problem=flower, optimizer=lm, activation=sigmoid], ci: true}
  - {name: "flower, LM, SiLU", overrides: [problem=flower, optimizer=lm, activation=silu], ci: true}
  - {name: "ellipsoid, Adam, tanh", overrides: [problem=ellipsoid, optimizer=adam, activation=tanh], ci: true}
  - {name: "ellipsoid, LM, tanh", overrides: [problem=ellipsoid, optimizer=lm, activation=tanh], ci: true}
  - {name: "ellipsoid, LM, sigmoid", overrides: [problem=ellipsoid, optimizer=lm, activation=sigmoid], ci: true}
  - {name: "ellipsoid, LM, SiLU", overrides: [problem=ellipsoid, optimizer=lm, activation=silu], ci: true}
