description: A soliton of the nonlinear Schroedinger equation, as its real and imaginary parts
coordinates: [x]
unknowns: [p, q]
time: [0, 2]
define:
  P: cos(x/2 + 3*t/8)/cosh(x - t/2)
  Q: sin(x/2 + 3*t/8)/cosh(x - t/2)
domain: {shape: box, lower: [-5], upper: [6]}
equations:
  - p_t + q_xx/2 + (p^2 + q^2)*q = 0
  - q_t - p_xx/2 - (p^2 + q^2)*p = 0
initial: [p = P, q = Q]
boundary:
  - {where: all, conditions: [p = P, q = Q]}
exact: {p: P, q: Q}
