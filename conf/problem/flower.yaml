description: Flower-shaped interface, coefficient 1 inside and 10 outside
coordinates: [x, y]
define:
  r: sqrt(x^2 + y^2)
domain: {shape: ball, center: [0, 0], radius: 1}
regions:
  inner:
    where: {shape: polar, center: [0, 0], radius: 0.5 + sin(5*theta)/7}
    define: {a: 1}
    exact: {u: exp(r^2)}
  outer:
    define: {a: 10}
    exact: {u: 0.1*r^4 - 0.01*log(2*r)}
equations:
  - -div(a*grad(u)) = manufactured
interfaces:
  - between: [inner, outer]
    conditions:
      - jump(u) = manufactured
      - jump(a*dn(u)) = manufactured
boundary:
  - where: all
    conditions:
      - u = manufactured
