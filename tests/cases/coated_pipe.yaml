description: A hot-water pipe of radius 50 mm with 0.25 mm of epoxy, in a concrete ramp (m, Celsius)
coordinates: [x, y]
unknowns: [T]
define:
  C: cos(13*pi/180)
  S: sin(13*pi/180)
  n: C*y - S*x
domain:
  shape: difference
  of:
    - shape: polygon
      vertices:
        - [-0.15*C + 0.12*S, -0.15*S - 0.12*C]
        - [0.2*C + 0.12*S, 0.2*S - 0.12*C]
        - [0.2*C - 0.08*S, 0.2*S + 0.08*C]
        - [-0.15*C - 0.08*S, -0.15*S + 0.08*C]
    - {shape: ball, center: [0, 0], radius: 0.045, name: bore}
regions:
  steel: {where: {shape: ball, center: [0, 0], radius: 0.05}, define: {k: 50}}
  epoxy: {where: {shape: ball, center: [0, 0], radius: 0.05025}, define: {k: 0.2}}
  concrete: {define: {k: 1.4}}
equations: [div(k*grad(T)) = 0]
interfaces:
  - conditions: [jump(T) = 0, jump(k*dn(T)) = 0]
boundary:
  - {where: bore, conditions: [-k*dn(T) = 1500*(T - 70)]}
  - {where: n = 0.08, conditions: [-k*dn(T) = 12*(T - 20)]}
  - {where: n = -0.12, conditions: [T = 10]}
  - {where: rest, conditions: [dn(T) = 0]}
