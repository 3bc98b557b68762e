description: Poisson's equation in a five-dimensional cube
coordinates: [a, b, c, d, e]
domain: {shape: box, lower: [0, 0, 0, 0, 0], upper: [1, 1, 1, 1, 1]}
equations:
  - -lap(u) = manufactured
boundary:
  - {where: all, conditions: [u = manufactured]}
exact:
  u: sin(pi*a/2)*cos(b + c) + exp(d*e - a/2)
