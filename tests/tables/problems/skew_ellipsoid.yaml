description: Ellipsoidal interface in a cube, with a solution that has no symmetry
coordinates: [x, y, z]
domain: {shape: box, lower: [-1, -1, -1], upper: [1, 1, 1]}
regions:
  inner:
    where: {shape: ellipsoid, center: [0, 0, 0], semi_axes: [0.7, 0.5, 0.3]}
    define: {a: 1}
    exact: {u: exp(x*y + z/2)*cos(x - z)}
  outer:
    define: {a: 1}
    exact: {u: "sin(x + 2*y - z)/4 + 0.02/sqrt((x - 0.1)^2 + (y + 0.05)^2 + z^2)"}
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
