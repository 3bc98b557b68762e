description: Poisson's equation on the unit square, with Dirichlet and Neumann edges
coordinates: [x, y]
domain: {shape: box, lower: [0, 0], upper: [1, 1]}
equations:
  - lap(u) = exp(-x)*(x - 2 + y^3 + 6*y)
boundary:
  - {where: x = 0, conditions: [u = y^3]}
  - {where: x = 1, conditions: [u = (1 + y^3)*exp(-1)]}
  - {where: y = 0, conditions: [dn(u) = 0]}
  - {where: y = 1, conditions: [dn(u) = 3*exp(-x)]}
exact:
  u: exp(-x)*(x + y^3)
