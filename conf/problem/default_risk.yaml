description: Claim on the worst of 100 assets, with default risk (problem.define.recovery=1 removes the risk)
kind: bsde
dimension: 100
time: [0, 1]
define:
  rate: 0.02
  recovery: 2/3  # the share of its value that the holder gets on default
  intensity: clip(0.2 + (0.02 - 0.2) * (u - 50) / (70 - 50), 0.02, 0.2)
start: 100
drift: 0.02 * x
diffusion: 0.2 * x
driver: -(1 - recovery) * intensity * u - rate * u
terminal: min(x)
reference:
  - {value: 57.2920, uncertainty: 3e-4, source: "quadrature of the mean minimum, the driver's flow and a first-order correction"}
  - {value: 57.300, source: "published, by multilevel Picard iteration"}
  - {when: {recovery: 1}, value: 59.577147, uncertainty: 1e-6, source: quadrature of the mean minimum}
  - {when: {recovery: 1, rate: 0}, value: 60.780685, uncertainty: 1e-6, source: quadrature of the mean minimum}
