description: Ellipsoidal interface in a cube, with jumps in value and flux
coordinates: [x, y, z]
define:
  r: sqrt(x^2 + y^2 + z^2)
domain: {shape: box, lower: [-1, -1, -1], upper: [1, 1, 1]}
regions:
  inner:
    where: {shape: ellipsoid, center: [0, 0, 0], semi_axes: [0.7, 0.5, 0.3]}
    define: {a: 1}
    exact: {u: exp(r^2)}
  outer:
    define: {a: 1}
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
