description: The lid-driven cavity at Reynolds number 1,000, turned
coordinates: [x, y]
unknowns: [u, v, p]
define:
  C: cos(29*pi/180)
  S: sin(29*pi/180)
  n: C*y - S*x
  nu: 0.001
domain:
  shape: polygon
  vertices:
    - [0, 0]
    - [C, S]
    - [C - S, S + C]
    - [-S, C]
equations:
  - u*u_x + v*u_y + p_x = nu*lap(u)
  - u*v_x + v*v_y + p_y = nu*lap(v)
  - u_x + v_y = 0
boundary:
  - {where: n = 1, conditions: [u = C, v = S]}
  - {where: rest, conditions: [u = 0, v = 0]}
