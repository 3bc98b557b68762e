description: Allen-Cahn equation in 100 dimensions, with time reversed
kind: bsde
dimension: 100
time: [0, 0.3]
start: 0
drift: 0
diffusion: sqrt(2)
driver: u - u^3
terminal: 1 / (2 + 0.4 * dot(x, x))
reference:  # scripts/bsde_references.py recomputes all but the second
  - {value: 0.05278136, uncertainty: 1e-8, source: radial equation on three grids}
  - {value: 0.052802, source: "the value in common use, 0.04% too high"}
  - {when: {dimension: 1}, value: 0.56647164, uncertainty: 1e-8, source: radial equation on three grids}
  - {when: {dimension: 2}, value: 0.52399520, uncertainty: 1e-8, source: radial equation on three grids}
  - {when: {dimension: 10}, value: 0.31651271, uncertainty: 1e-8, source: radial equation on three grids}
  - {when: {dimension: 1000}, value: 0.005588883, uncertainty: 1e-9, source: radial equation on three grids}
