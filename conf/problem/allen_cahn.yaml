description: Allen-Cahn equation in 100 dimensions, with time reversed
kind: bsde
dimension: 100
time: [0, 0.3]
start: 0
drift: 0
diffusion: sqrt(2)
driver: u - u^3
terminal: 1 / (2 + 0.4 * dot(x, x))
reference:  # scripts/bsde_references.py recomputes the first
  - {value: 0.05278136, uncertainty: 1e-8, source: radial equation on three grids}
  - {value: 0.052802, source: "the value in common use, 0.04% too high"}
