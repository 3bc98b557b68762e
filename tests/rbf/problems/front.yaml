description: A front about as thin as the spacing of the first layer's points
coordinates: [x]
domain: {shape: box, lower: [0], upper: [1]}
equations:
  - -u_xx + u = manufactured
boundary:
  - {where: x = 0, conditions: [u = manufactured]}
  - {where: x = 1, conditions: [dn(u) + u = manufactured]}
exact:
  u: sin(5*x) + tanh(150*(x - 0.4))
