description: A breather of the sine-Gordon equation, through three periods
coordinates: [x]
time: [0, 30]
define:
  breather: 4*atan(4/3*sin(0.6*t)/cosh(0.8*x))
domain: {shape: box, lower: [-20], upper: [20]}
equations:
  - u_tt - u_xx + sin(u) = 0
initial:
  - u = 0
  - u_t = 3.2/cosh(0.8*x)
boundary:
  - {where: all, conditions: [u = breather]}
exact: {u: breather}
