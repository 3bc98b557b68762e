description: Scherk's minimal surface, steep near the edges
coordinates: [x, y]
define:
  scherk: log(cos(y)/cos(x))
domain: {shape: box, lower: [-1.3, -1.2], upper: [1.4, 1.3]}
equations:
  - div(grad(u)/sqrt(1 + dot(grad(u), grad(u)))) = 0
boundary:
  - {where: all, conditions: [u = scherk]}
exact: {u: scherk}
