description: Waves of six lengths to the side, with an absorbing edge
coordinates: [x, y]
define:
  k: 40
  waves: sin(k*(0.6*x + 0.8*y)) + 0.5*cos(k*(0.96*x - 0.28*y))
domain: {shape: box, lower: [0, 0], upper: [1, 1]}
equations:
  - lap(u) + k^2*u = 0
boundary:
  - {where: x = 1, conditions: [dn(u) + k*u = manufactured]}
  - {where: rest, conditions: [u = waves]}
exact: {u: waves}
