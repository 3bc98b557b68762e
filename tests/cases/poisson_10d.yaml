description: Poisson's equation in a ten-dimensional ball
coordinates: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
define:
  x: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
domain: {shape: ball, center: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0], radius: 1}
equations:
  - -lap(u) = manufactured
boundary:
  - {where: all, conditions: [u = manufactured]}
exact:
  u: sin(sum(x)/2) + x1*x2 + exp(-dot(x, x))
