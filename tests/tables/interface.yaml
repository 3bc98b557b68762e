title: Interface problems with the defaults
description: >-
  Relative L² error. The paper's solutions depend on r or on x + y alone, and the outer ones of `flower` and `ellipsoid`
  lie almost wholly in the default basis, so two problems without symmetry stand beside them.
seeds: [0, 1, 2, 3, 4]
rows:
  - {name: circle, overrides: [problem=circle], target: 1e-13, seed_limit: 1e-10, ci: true}
  - {name: flower, overrides: [problem=flower], target: 1e-12, seed_limit: 1e-9, ci: true}
  - name: flower, trained densenet with SiLU
    overrides: [problem=flower, optimizer=lm, activation=silu]
    target: 1e-12
    seed_limit: 1e-9
    ci: true
  - {name: ellipsoid, overrides: [problem=ellipsoid], target: 1e-10, seed_limit: 1e-7, ci: true}
  - name: lopsided inclusion, contrast 1000, explicit jumps
    overrides: [problem=./../cases/skew_interface.yaml]
    target: 1e-10
    ci: true
  - name: ellipsoid, not radial
    overrides: [problem=./problems/skew_ellipsoid.yaml]
    target: 1e-7
    seeds: [0, 1, 2]
