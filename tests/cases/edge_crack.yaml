description: A steel strip in tension, with a slanted edge crack that is 0.01 mm wide at its mouth (mm, MPa)
coordinates: [x, y]
unknowns: [u, v]
define:
  C: cos(31*pi/180)
  S: sin(31*pi/180)
  s: C*x + S*y
  E: 210e3
  nu: 0.3
  strain: (grad([u, v]) + transpose(grad([u, v])))/2
  stress: E/(1 + nu)*strain + E*nu/(1 - nu^2)*trace(strain)*[[1, 0], [0, 1]]
domain:
  shape: polygon
  vertices:
    - [0, 0]
    - [49.995*C, 49.995*S]
    - [56*C - 22*S, 56*S + 22*C]
    - [50.005*C, 50.005*S]
    - [100*C, 100*S]
    - [100*C - 50*S, 100*S + 50*C]
    - [-50*S, 50*C]
equations: [div(stress) = 0]
boundary:
  - {where: s = 0, conditions: [u = 0, v = 0]}
  - {where: s = 100, conditions: [stress*normal = 50*normal]}
  - {where: rest, conditions: [stress*normal = 0]}
