description: Decaying vortices, periodic in both directions. The pressure is free up to a function of time
coordinates: [x, y]
unknowns: [u, v, p]
time: [0, 1]
define:
  nu: 0.1
domain: {shape: box, lower: [0, 0], upper: [2*pi, 2*pi]}
periodic: [x, y]
equations:
  - u_t + u*u_x + v*u_y + p_x = nu*lap(u)
  - v_t + u*v_x + v*v_y + p_y = nu*lap(v)
  - u_x + v_y = 0
initial:
  - u = sin(x)*cos(y)
  - v = -cos(x)*sin(y)
exact:
  u: sin(x)*cos(y)*exp(-2*nu*t)
  v: -cos(x)*sin(y)*exp(-2*nu*t)
  p: (cos(2*x) + cos(2*y))*exp(-4*nu*t)/4
