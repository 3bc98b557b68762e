description: A heated block with a spherical cavity. The solution is singular off the cavity's centre
coordinates: [x, y, z]
domain:
  shape: difference
  of:
    - {shape: box, lower: [-1, -1, -1], upper: [1, 1, 1]}
    - {shape: ball, name: cavity, center: [0.1, -0.2, 0.15], radius: 0.4}
equations:
  - -lap(u) = sin(x + 2*y)*exp(z)*4
boundary:
  - {where: cavity, conditions: [dn(u) + 2*u = manufactured]}
  - {where: rest, conditions: [u = manufactured]}
exact:
  u: sin(x + 2*y)*exp(z) + 0.3/sqrt((x - 0.2)^2 + (y + 0.15)^2 + (z - 0.1)^2)
