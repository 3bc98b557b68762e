description: An L-shaped concrete floor, clamped all round, under an even load (m, Pa)
coordinates: [x, y]
unknowns: [w]
define:
  C: cos(19*pi/180)
  S: sin(19*pi/180)
  E: 30e9
  nu: 0.2
  thickness: 0.2
  D: E*thickness^3/(12*(1 - nu^2))
domain:
  shape: polygon
  vertices:
    - [0, 0]
    - [8*C, 8*S]
    - [8*C - 3.5*S, 8*S + 3.5*C]
    - [4.5*C - 3.5*S, 4.5*S + 3.5*C]
    - [4.5*C - 6*S, 4.5*S + 6*C]
    - [-6*S, 6*C]
equations: [lap(lap(w)) = 7.5e3/D]
boundary:
  - {where: all, conditions: [w = 0, dn(w) = 0]}
