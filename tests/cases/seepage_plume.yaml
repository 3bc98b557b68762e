description: Groundwater carries a pipe's heat to a cold drain; Peclet number 1,000 on the bed's length (m, s, Celsius)
coordinates: [x, y]
unknowns: [T]
define:
  C: cos(-17*pi/180)
  S: sin(-17*pi/180)
  s: C*x + S*y
  n: C*y - S*x
  alpha: 1e-6
  radius: 0.5
  velocity: grad(1e-4*s*(1 + radius^2/(s^2 + n^2)))
domain:
  shape: difference
  of:
    - shape: polygon
      vertices:
        - [-3*C + 2*S, -3*S - 2*C]
        - [7*C + 2*S, 7*S - 2*C]
        - [7*C - 2*S, 7*S + 2*C]
        - [-3*C - 2*S, -3*S + 2*C]
    - {shape: ball, center: [0, 0], radius: radius, name: pipe}
equations: ["dot(velocity, grad(T)) = alpha*lap(T)"]
boundary:
  - {where: pipe, conditions: [T = 40]}
  - {where: rest, conditions: [T = 10]}
