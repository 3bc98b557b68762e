description: A damped string through twenty periods
coordinates: [x]
time: [0, 40]
define:
  damping: 0.05
  omega: sqrt(pi^2 - damping^2)
domain: {shape: box, lower: [0], upper: [1]}
equations:
  - u_tt + 2*damping*u_t = u_xx
initial:
  - u = sin(pi*x)
  - u_t = -damping*sin(pi*x)
boundary:
  - {where: all, conditions: [u = 0]}
exact:
  u: sin(pi*x)*cos(omega*t)*exp(-damping*t)
