description: A thin front of the Allen-Cahn equation that crosses the domain
coordinates: [x]
time: [0, 5]
define:
  eps: 0.02
  front: (1 - tanh((x - 0.3 - 3*eps*t/sqrt(2))/(2*sqrt(2)*eps)))/2
domain: {shape: box, lower: [0], upper: [1]}
equations:
  - u_t = eps^2*u_xx + u - u^3
initial:
  - u = front
boundary:
  - {where: all, conditions: [u = front]}
exact: {u: front}
