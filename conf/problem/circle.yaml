description: Circular interface, coefficient 1 inside and 2 outside
coordinates: [x, y]
domain: {shape: ball, center: [1, 1], radius: 2}
regions:
  inner:
    where: {shape: ball, center: [1, 1], radius: 1}
    define: {a: 1}
    exact: {u: 2*tanh(x + y)}
  outer:
    define: {a: 2}
    exact: {u: tanh(x + y)}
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
