description: Convection against weak diffusion, with layers along two edges
coordinates: [x, y]
define: {eps: 0.01}
domain: {shape: box, lower: [0, 0], upper: [1, 1]}
equations:
  - -eps*lap(u) + 2*u_x + u_y = manufactured
boundary:
  - {where: all, conditions: [u = 0]}
exact:
  u: x*sin(y)*(1 - exp(2*(x - 1)/eps))*(1 - exp((y - 1)/eps))
