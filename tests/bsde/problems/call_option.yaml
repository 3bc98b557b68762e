description: A call on one asset of low volatility, near the money
kind: bsde
dimension: 1
time: [0, 1]
define:
  rate: 0.05
  strike: 28
  root: 0.04 * sqrt(1 - t)
  d1: (log(x / strike) + rate * (1 - t)) / root + root / 2
start: 27
drift: rate * x
diffusion: 0.04 * x
driver: -rate * u
terminal: max(x - strike, 0)
exact:
  u: (x * erfc(-d1 / sqrt(2)) - strike * exp(-rate * (1 - t)) * erfc((root - d1) / sqrt(2))) / 2
