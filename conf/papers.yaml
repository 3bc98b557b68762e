# For each problem of a paper: its folder of shared settings in experiment/paper/, the choices that
# experiment=paper makes, and the published figures with the settings that they are for.
circle:
  paper: interface
  choices: &interface {network: msfn, optimizer: lm, sampler: uniform}
  published:
    - {optimizer: adam, activation: tanh, relative_l2: 2.1810e-04}
    - {optimizer: lm, activation: tanh, relative_l2: 1.3241e-11}
    - {optimizer: lm, activation: sigmoid, relative_l2: 4.3823e-12}
    - {optimizer: lm, activation: silu, relative_l2: 3.9786e-12}
flower:
  paper: interface
  choices: *interface
  published:
    - {optimizer: adam, activation: tanh, relative_l2: 1.4700e-03}
    - {optimizer: lm, activation: tanh, relative_l2: 4.1374e-05}
    - {optimizer: lm, activation: sigmoid, relative_l2: 7.4543e-06}
    - {optimizer: lm, activation: silu, relative_l2: 9.9306e-08}
ellipsoid:
  paper: interface
  choices: *interface
  published:
    - {optimizer: adam, activation: tanh, relative_l2: 3.1283e-03}
    - {optimizer: lm, activation: tanh, relative_l2: 3.1265e-05}
    - {optimizer: lm, activation: sigmoid, relative_l2: 4.1338e-07}
    - {optimizer: lm, activation: silu, relative_l2: 2.3768e-07}

poisson:
  paper: complex_domains
  choices: &complex_domains {network: mlp, optimizer: adam, sampler: uniform}
  published: [{optimizer: adam, max_error: 1e-2}]
advection:
  paper: complex_domains
  choices: *complex_domains
  published: [{optimizer: adam, max_error: 8e-3}]
petal:
  paper: complex_domains
  choices: {<<: *complex_domains, sampler: grid}
  published: [{optimizer: adam, max_error: 6e-3}]
potential:
  paper: complex_domains
  choices: *complex_domains
  published: [{optimizer: adam, max_error: 1e-2}]

hjb: &bsde
  paper: bsde
  choices: {network: per_step, optimizer: adam, sampler: euler}
  published: []
allen_cahn: *bsde
reaction_diffusion: *bsde
default_risk: {<<: *bsde, published: [{relative_l2: 4.6e-3}]}
