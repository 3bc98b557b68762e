description: A thin viscous shock that crosses half the domain
coordinates: [x]
time: [0, 1]
define:
  nu: 2e-3
  shock: (1 - tanh((x - 0.2 - t/2)/(4*nu)))/2
domain: {shape: box, lower: [0], upper: [1]}
equations:
  - u_t + u*u_x = nu*u_xx
initial:
  - u = shock
boundary:
  - {where: all, conditions: [u = shock]}
exact: {u: shock}
