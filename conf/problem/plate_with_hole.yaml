description: A steel plate with a free round hole under tension (plane stress, Kirsch's solution)
coordinates: [x, y]
unknowns: [u, v]
define:
  E: 2.1e11
  nu: 0.3
  load: 1e8
  a: 0.01
  G: E/(2*(1 + nu))
  kappa: (3 - nu)/(1 + nu)
  strain: (grad([u, v]) + transpose(grad([u, v])))/2
  stress: 2*G*(strain + nu/(1 - nu)*trace(strain)*diag([1, 1]))
  r: sqrt(x^2 + y^2)
  angle: atan2(y, x)
  U: load*a/(8*G)*(r/a*(kappa + 1)*cos(angle) + 2*a/r*((1 + kappa)*cos(angle) + cos(3*angle)) - 2*(a/r)^3*cos(3*angle))
  V: load*a/(8*G)*(r/a*(kappa - 3)*sin(angle) + 2*a/r*((1 - kappa)*sin(angle) + sin(3*angle)) - 2*(a/r)^3*sin(3*angle))
domain:
  shape: difference
  of:
    - {shape: box, lower: [-0.05, -0.04], upper: [0.06, 0.04]}
    - {shape: ball, name: hole, center: [0, 0], radius: a}
equations:
  - div(stress) = 0
boundary:
  - {where: hole, conditions: [stress*normal = 0]}
  - {where: rest, conditions: [u = U, v = V]}
exact: {u: U, v: V}
