description: A lopsided inclusion with contrast 1000. Sources, jumps and boundary values are written out
coordinates: [x, y]
define:
  inside: sin(2*x + y)*exp(x*y/2)
  outside: y*cos(3*x) + 1/(3 + x - y)
  inside_x: (2*cos(2*x + y) + y/2*sin(2*x + y))*exp(x*y/2)
  inside_y: (cos(2*x + y) + x/2*sin(2*x + y))*exp(x*y/2)
  outside_x: -3*y*sin(3*x) - 1/(3 + x - y)^2
  outside_y: cos(3*x) + 1/(3 + x - y)^2
domain: {shape: box, lower: [-1, -0.8], upper: [1.2, 1]}
regions:
  inclusion:
    where: {shape: polar, center: [0.15, 0.05], radius: 0.45 + 0.1*sin(3*theta + 0.4) + 0.06*cos(2*theta)}
    define:
      k: 1000
      source: -k*((x^2/4 + y^2/4 - 5)*sin(2*x + y) + (x + 2*y)*cos(2*x + y))*exp(x*y/2)
    exact: {u: inside}
  matrix:
    define:
      k: 1
      source: 9*y*cos(3*x) - 4/(3 + x - y)^3
    exact: {u: outside}
equations:
  - -div(k*grad(u)) = source
interfaces:
  - between: [inclusion, matrix]
    conditions:
      - jump(u) = outside - inside
      - jump(k*dn(u)) = (outside_x - 1000*inside_x)*normal[0] + (outside_y - 1000*inside_y)*normal[1]
boundary:
  - {where: all, conditions: [u = outside]}
