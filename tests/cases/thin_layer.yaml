description: A film a thousand times longer than thick, with a full conductivity matrix
coordinates: [x, y]
define:
  L: 0.01
  H: 1e-5
  K: [[200, 3], [3, 0.5]]
domain: {shape: box, lower: [0, 0], upper: [L, H]}
equations:
  - -div(K*grad(u)) = manufactured
boundary:
  - {where: y = H, conditions: ["dot(K*grad(u), normal) + 1e4*u = manufactured"]}
  - {where: y = 0, conditions: ["dot(K*grad(u), normal) = manufactured"]}
  - {where: rest, conditions: [u = manufactured]}
exact:
  u: 300 + 20*sin(5*x/L)*exp(-y/H) + 3*cos(2*y/H + x/L)
