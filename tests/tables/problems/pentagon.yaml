description: Poisson's equation on an irregular pentagon
coordinates: [x, y]
domain:
  shape: polygon
  vertices: [[0, 0], [1, 0], [1.3, 0.8], [0.5, 1.3], [-0.2, 0.7]]
exact:
  u: exp(x - y)*sin(pi*x)*cos(2*y)
equations:
  - lap(u) = manufactured
boundary:
  - {where: all, conditions: [u = manufactured]}
