description: A fixed edge that turns insulated halfway, with a square-root singularity there
coordinates: [x, y]
define:
  r: sqrt(x^2 + y^2)
  angle: atan2(y, x)
  g: sqrt(r)*cos(angle/2) + 0.3*r^1.5*cos(1.5*angle)
domain: {shape: box, lower: [-1, 0], upper: [1, 1]}
equations:
  - lap(u) = 0
boundary:
  - {where: y = 0 and x < 0, conditions: [u = 0]}
  - {where: y = 0 and x >= 0, conditions: [dn(u) = 0]}
  - {where: rest, conditions: [u = g]}
exact: {u: g}
