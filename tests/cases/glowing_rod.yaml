description: A heated alumina rod with a waisted section, which radiates and conducts less when hot (m, K)
coordinates: [x, y]
unknowns: [T]
define:
  C: cos(33*pi/180)
  S: sin(33*pi/180)
  s: C*x + S*y
  n: C*y - S*x
  a: 0.02
  b: 0.022
  k: 5.5 + 34.5*exp(-0.0033*(T - 273.15))
  sigma: 5.670374419e-8
domain:
  shape: level_set
  formula: ((s - a)^2 + n^2)*((s + a)^2 + n^2) - b^4
  lower: [-0.035, -0.035]
  upper: [0.035, 0.035]
equations: [-div(k*grad(T)) = 1.2e7]
boundary:
  - {where: all, conditions: [-k*dn(T) = 0.8*sigma*(T^4 - 300^4) + 15*(T - 300)]}
