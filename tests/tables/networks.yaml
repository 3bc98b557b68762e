title: Networks at equal size
description: >-
  Relative L² error with 491 to 497 parameters, three layers of tanh, the region as an input, and the same points.
  LM takes 200 steps without restarts or the tangent step, and Adam 5,000. The limits only catch a network that fails to train.
overrides: [network.grow=false, network.gain=0.7]
seeds: [0, 1, 2]
rows:
  - name: flower, LM, msfn
    overrides: [problem=flower, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=msfn, network.width=8, network.depth=3]
    target: 1e-4
  - name: flower, LM, mlp
    overrides: [problem=flower, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=mlp, network.width=14]
    target: 1e-4
  - name: flower, LM, resnet
    overrides: [problem=flower, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=resnet, network.width=14]
    target: 1e-4
  - name: flower, LM, densenet
    overrides: [problem=flower, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=densenet, network.width=13, network.per_region=false]
    target: 1e-4
  - name: lopsided inclusion, LM, msfn
    overrides: [problem=./../cases/skew_interface.yaml, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=msfn, network.width=8, network.depth=3]
    target: 1e-2
  - name: lopsided inclusion, LM, mlp
    overrides: [problem=./../cases/skew_interface.yaml, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=mlp, network.width=14]
    target: 1e-2
  - name: lopsided inclusion, LM, resnet
    overrides: [problem=./../cases/skew_interface.yaml, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=resnet, network.width=14]
    target: 1e-2
  - name: lopsided inclusion, LM, densenet
    overrides: [problem=./../cases/skew_interface.yaml, optimizer.steps=200, optimizer.tangent=false, optimizer.restarts=0, network=densenet, network.width=13, network.per_region=false]
    target: 1e-2
  - name: flower, Adam, msfn
    overrides: [problem=flower, optimizer=adam, optimizer.steps=5000, optimizer.batch=128, network=msfn, network.width=8, network.depth=3]
    target: 1e-1
  - name: flower, Adam, mlp
    overrides: [problem=flower, optimizer=adam, optimizer.steps=5000, optimizer.batch=128, network=mlp, network.width=14]
    target: 1e-1
  - name: flower, Adam, resnet
    overrides: [problem=flower, optimizer=adam, optimizer.steps=5000, optimizer.batch=128, network=resnet, network.width=14]
    target: 1e-1
