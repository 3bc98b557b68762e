description: Call on the geometric mean of 20 correlated assets with unequal volatilities
kind: bsde
dimension: 20
time: [0, 1]
define:
  rate: 0.05
  strike: 100
  rho: 0.3
  volatility: 0.1 + 0.3 * index / dimension
  basket: exp(mean(log(x)))
  # The basket is itself a geometric Brownian motion, so Black's formula gives the price.
  variance: (rho * mean(volatility)^2 + (1 - rho) * mean(volatility^2) / dimension) * (1 - t)
  forward: basket * exp((rate - mean(volatility^2) / 2) * (1 - t) + variance / 2)
  d1: (log(forward / strike) + variance / 2) / sqrt(variance)
  d2: d1 - sqrt(variance)
start: 100
drift: rate * x
diffusion: volatility * x
correlation: rho
driver: -rate * u
terminal: max(basket - strike, 0)
exact:
  u: exp(-rate * (1 - t)) * (forward * erfc(-d1 / sqrt(2)) - strike * erfc(-d2 / sqrt(2))) / 2
