# Each solver's runs on each problem, cheapest first. `install` holds the arguments of each pip call,
# and `repeats` a lower number of seeds where the runs are long.
pdebench:
  runs:
    poisson: [{tol: 1e-6}, {tol: 1e-9}, {tol: 1e-12}]
    flower: [{tol: 1e-6}, {tol: 1e-10}, {tol: 1e-12}]
    ellipsoid: &solid [{tol: 1e-4}, {tol: 1e-6}, {tol: 3e-10}]
    skew_ellipsoid: *solid
    burgers: [{tol: 1e-7}, {tol: 1e-12}]
ngsolve:
  install: [[ngsolve==6.2.2608.post145.dev0, numpy]]   # the releases have no wheel for Python 3.15
  repeats: {ellipsoid: 1, skew_ellipsoid: 1}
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
    burgers:
      - {order: 8, steps: 100}
      - {order: 12, steps: 150, stages: 8, cells: 32}
      - {order: 14, steps: 400, stages: 8, cells: 32}
      - {order: 14, steps: 800, cells: 40}
      - {order: 16, steps: 2000, cells: 48}
scimba:
  # Its JAX backend does not need PyTorch, which is several gigabytes.
  install: [[--no-deps, scimba==1.4.1], [numpy, scipy, matplotlib, tqdm, jax, orbax, jax-tqdm]]
  repeats: {burgers: 2}
  runs:
    poisson:
      - {budget: 65, hidden: [16, 16], points: [800, 200], optimizer: DSGNAR, solver: svd,
         residual_sketch: 700, parameter_sketch: 337, min_radius: 1e-14}
    flower:
      - {budget: 45, hidden: [14, 14], points: [1000, 200], resample: false, optimizer: DSGNAR, solver: svd,
         residual_sketch: 1000, parameter_sketch: 534, min_radius: 1e-14, n_probes: 12}
    burgers:
      - {budget: 70, hidden: [16, 16, 16], points: [4000, 200, 300], optimizer: ENG, linesearch: armijo,
         adaptive_matrix_regularization: true}
