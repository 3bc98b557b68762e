# Each solver's runs on each problem, cheapest first. `install` holds the arguments of each pip call.
pdebench:
  runs:
    poisson: [{tol: 1e-6}, {tol: 1e-9}, {tol: 1e-12}, {}]
    flower: [{tol: 1e-6}, {tol: 1e-10}, {tol: 1e-12}, {}]
    ellipsoid: &solid [{tol: 1e-4}, {tol: 1e-6}, {tol: 3e-10}, {}]
    skew_ellipsoid: *solid
    burgers: [{tol: 1e-4}, {tol: 1e-6}, {}]
ngsolve:
  install: [[ngsolve==6.2.2608, numpy]]
  runs:
    poisson: [{order: 4}, {order: 6}, {order: 9}, {order: 11}]
    flower:
      - {order: 5, size: 0.04}
      - {order: 6, size: 0.02}
      - {order: 6, size: 0.01}
      - {order: 10, size: 0.02}
      - {order: 12, size: 0.02, snap: true}
      - {order: 14, size: 0.02, snap: true}
    ellipsoid: &meshes
      - {order: 3, size: 0.4}
      - {order: 4, size: 0.4, curvature: 1}
      - {order: 6, size: 0.4, curvature: 1}
      - {order: 6, size: 0.4}
      - {order: 9, size: 0.4}
    skew_ellipsoid: *meshes
    burgers: [{order: 4, steps: 100}, {order: 8, steps: 400}, {order: 12, steps: 2000, cells: 32}]
scimba:
  # Its JAX backend does not need PyTorch, which is several gigabytes.
  install: [[--no-deps, scimba==1.4.1], [numpy, scipy, matplotlib, tqdm, jax, orbax, jax-tqdm]]
  runs:
    poisson:
      - {budget: 65, hidden: [16, 16], points: [800, 200], optimizer: DSGNAR, solver: svd,
         residual_sketch: 700, parameter_sketch: 337, min_radius: 1e-14}
    flower:
      - {budget: 65, hidden: [14, 14], points: [1000, 200], resample: false, optimizer: DSGNAR, solver: svd,
         residual_sketch: 1000, parameter_sketch: 534, min_radius: 1e-14, n_probes: 12}
    burgers:
      - {budget: 90, hidden: [16, 16, 16], points: [4000, 200, 300], optimizer: ENG, linesearch: armijo,
         adaptive_matrix_regularization: true}
