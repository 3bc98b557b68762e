description: A digital option, whose terminal function jumps
kind: bsde
dimension: 1
time: [0, 1]
start: 100
diffusion: 0.2 * x
terminal: x > 110
exact:
  u: erfc((log(110 / x) + 0.02 * (1 - t)) / (0.2 * sqrt(2 * (1 - t)))) / 2
