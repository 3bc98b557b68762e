description: Two carbon fibres in resin, a thousandth of their radius apart (micrometres, Celsius)
coordinates: [x, y]
unknowns: [T]
define:
  C: cos(37*pi/180)
  S: sin(37*pi/180)
  s: C*x + S*y
domain:
  shape: polygon
  vertices:
    - [-16*C + 10*S, -16*S - 10*C]
    - [16*C + 10*S, 16*S - 10*C]
    - [16*C - 10*S, 16*S + 10*C]
    - [-16*C - 10*S, -16*S + 10*C]
regions:
  left_fibre: {where: {shape: ball, center: [-6.0025*C - S, -6.0025*S + C], radius: 5}, define: {k: 200}}
  right_fibre: {where: {shape: ball, center: [4.0025*C - S, 4.0025*S + C], radius: 5}, define: {k: 200}}
  resin: {define: {k: 0.2}}
equations: [div(k*grad(T)) = 0]
interfaces:
  - conditions: [jump(T) = 0, jump(k*dn(T)) = 0]
boundary:
  - {where: s = -16, conditions: [T = 80]}
  - {where: s = 16, conditions: [T = 20]}
  - {where: rest, conditions: [dn(T) = 0]}
