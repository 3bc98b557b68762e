description: A clamped elliptic plate under a load that grows from one end to the other
coordinates: [x, y]
unknowns: [w]
define: {a: 0.8, b: 0.5}
domain: {shape: ellipsoid, center: [0, 0], semi_axes: [a, b]}
equations:
  - lap(lap(w)) = manufactured
boundary:
  - {where: all, conditions: [w = 0, dn(w) = 0]}
exact:
  w: (1 - (x/a)^2 - (y/b)^2)^2*exp(2*x + y)/1000
