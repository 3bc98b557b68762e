description: One Korteweg-de Vries soliton overtakes another
coordinates: [x]
time: [-0.5, 0.5]
define:
  pair: 12*(3 + 4*cosh(2*x - 8*t) + cosh(4*x - 64*t))/(3*cosh(x - 28*t) + cosh(3*x - 36*t))^2
domain: {shape: box, lower: [-15], upper: [15]}
equations:
  - u_t + 6*u*u_x + u_xxx = 0
initial:
  - u = pair
boundary:
  - {where: x = -15, conditions: [u = pair]}
  - {where: x = 15, conditions: [u = pair, "u_x = diff(pair, x)"]}
exact: {u: pair}
