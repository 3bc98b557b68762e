description: A rubber block with a bore, bonded to two plates that shear and squeeze it; plane strain (mm, MPa)
coordinates: [x, y]
unknowns: [u, v]
define:
  C: cos(41*pi/180)
  S: sin(41*pi/180)
  n: C*y - S*x
  E: 3
  nu: 0.4999
  strain: (grad([u, v]) + transpose(grad([u, v])))/2
  stress: E/(1 + nu)*(strain + nu/(1 - 2*nu)*trace(strain)*[[1, 0], [0, 1]])
domain:
  shape: difference
  of:
    - shape: polygon
      vertices:
        - [0, 0]
        - [60*C, 60*S]
        - [60*C - 30*S, 60*S + 30*C]
        - [-30*S, 30*C]
    - {shape: ball, center: [26*C - 14*S, 26*S + 14*C], radius: 6}
equations: [div(stress) = 0]
boundary:
  - {where: n = 0, conditions: [u = 0, v = 0]}
  - {where: n = 30, conditions: [u = 0.5*C + 0.3*S, v = 0.5*S - 0.3*C]}
  - {where: rest, conditions: [stress*normal = 0]}
