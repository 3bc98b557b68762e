description: A Korteweg-de Vries soliton. Third order and nonlinear
coordinates: [x]
time: [0, 1.5]
define:
  wave: 2/cosh(x + 3 - 4*t)^2
domain: {shape: box, lower: [-8], upper: [8]}
equations:
  - u_t + 6*u*u_x + u_xxx = 0
initial:
  - u = wave
boundary:
  - {where: x = -8, conditions: [u = wave]}
  - {where: x = 8, conditions: [u = wave, "u_x = diff(wave, x)"]}
exact: {u: wave}
