description: A source one fiftieth of the domain wide
coordinates: [x, y]
domain: {shape: box, lower: [0, 0], upper: [1, 1]}
equations:
  - -lap(u) = manufactured
boundary:
  - {where: all, conditions: [u = manufactured]}
exact:
  u: exp(-((x - 0.4)^2 + (y - 0.63)^2)/0.02^2) + x*y
