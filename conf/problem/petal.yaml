description: Convection and diffusion in a domain with five deep petals
coordinates: [x, y]
domain: {shape: polar, center: [0, 0], radius: 0.4 + 0.3*sin(5*theta)}
equations:
  - -lap(u) + 4*u_x + 2*u_y = manufactured
boundary:
  - {where: all, conditions: [u = manufactured]}
exact:
  u: exp(x - y)*sin(pi*x)*cos(2*pi*y)
