description: A call bought with money borrowed at a higher rate than it can be lent at
kind: bsde
dimension: 1
time: [0, 0.5]
define:
  lend: 0.04
  borrow: 0.06
  # The hedge of a call always borrows, so the price is Black and Scholes's at the higher rate.
  root: 0.2 * sqrt(0.5 - t)
  d1: (log(x / 100) + borrow * (0.5 - t)) / root + root / 2
start: 100
drift: 0.08 * x
diffusion: 0.2 * x
driver: -lend * u - (0.08 - lend) * sum(z) / 0.2 + (borrow - lend) * max(0, sum(z) / 0.2 - u)
terminal: max(x - 100, 0)
exact:
  u: (x * erfc(-d1 / sqrt(2)) - 100 * exp(-borrow * (0.5 - t)) * erfc((root - d1) / sqrt(2))) / 2
