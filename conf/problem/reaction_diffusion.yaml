description: Reaction-diffusion equation in 100 dimensions with an oscillating solution
kind: bsde
dimension: 100
time: [0, 1]
define:
  wave: 1.6 + sin(sum(x) / sqrt(dimension)) * exp((t - 1) / 2)
start: 0
drift: 0
diffusion: 1
driver: min(1, (u - wave)^2)
terminal: wave
exact: {u: wave}
