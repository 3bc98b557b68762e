# The choices that are made where the user makes none. For each kind of problem, the first method is the default.
pde:
  collocation: {network: auto, optimizer: lm, sampler: adaptive}
  rbf: {network: compound_rbf, optimizer: lstsq, sampler: adaptive}
bsde:
  bsde: {network: shared, optimizer: adam, sampler: paths}
