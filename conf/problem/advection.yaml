description: Steady advection of an oscillating field across the unit square
coordinates: [x, y]
domain: {shape: box, lower: [0, 0], upper: [1, 1]}
equations:
  - 2*u_x + 3*u_y = 6*pi*cos(3*pi*x)*cos(3*pi*y) - 9*pi*sin(3*pi*x)*sin(3*pi*y)
boundary:
  - {where: x = 0 or x = 1, conditions: [u = 0]}
  - {where: y = 0 or y = 1, conditions: [dn(u) = 0]}
exact:
  u: sin(3*pi*x)*cos(3*pi*y)
