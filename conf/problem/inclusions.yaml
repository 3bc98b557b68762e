description: Three inclusions of different materials, each with a singularity of the outer solution inside it
coordinates: [x, y]
domain: {shape: box, lower: [0, 0], upper: [2, 1]}
regions:
  steel:
    where: {shape: ball, center: [0.4, 0.4], radius: 0.2}
    define: {k: 50}
    exact: {u: exp(x)*cos(2*y)}
  foam:
    where: {shape: ellipsoid, center: [1.1, 0.65], semi_axes: [0.25, 0.15]}
    define: {k: 0.03}
    exact: {u: x*y^2 + sin(3*x)}
  glass:
    where: {shape: ball, center: [1.6, 0.3], radius: 0.15}
    define: {k: 1 + x*y}
    exact: {u: 1/(x + y)}
  resin:
    define: {k: 0.2}
    exact: {u: sin(x*y) + 0.1*log((x - 0.45)^2 + (y - 0.38)^2) + 0.05*(x - 1.15)/((x - 1.15)^2 + (y - 0.66)^2) + 0.04*(y - 0.32)/((x - 1.6)^2 + (y - 0.32)^2)}
equations:
  - -div(k*grad(u)) = manufactured
interfaces:
  - conditions: [jump(u) = manufactured, jump(k*dn(u)) = manufactured]
boundary:
  - {where: all, conditions: [u = manufactured]}
