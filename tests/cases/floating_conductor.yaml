description: An angle iron that floats between two electrodes in brine, a million times as conductive (m, V)
coordinates: [x, y]
unknowns: [V]
define:
  C: cos(23*pi/180)
  S: sin(23*pi/180)
  s: C*x + S*y
domain:
  shape: polygon
  vertices:
    - [0, 0]
    - [0.4*C, 0.4*S]
    - [0.4*C - 0.25*S, 0.4*S + 0.25*C]
    - [-0.25*S, 0.25*C]
regions:
  steel:
    where:
      shape: polygon
      vertices:
        - [0.12*C - 0.07*S, 0.12*S + 0.07*C]
        - [0.28*C - 0.07*S, 0.28*S + 0.07*C]
        - [0.28*C - 0.1*S, 0.28*S + 0.1*C]
        - [0.15*C - 0.1*S, 0.15*S + 0.1*C]
        - [0.15*C - 0.19*S, 0.15*S + 0.19*C]
        - [0.12*C - 0.19*S, 0.12*S + 0.19*C]
    define: {sigma: 4e6}
  brine: {define: {sigma: 4}}
equations: [div(sigma*grad(V)) = 0]
interfaces:
  - conditions: [jump(V) = 0, jump(sigma*dn(V)) = 0]
boundary:
  - {where: s = 0, conditions: [V = 12]}
  - {where: s = 0.4, conditions: [V = 0]}
  - {where: rest, conditions: [dn(V) = 0]}
