description: Four materials that meet at a point, where the gradient is singular
coordinates: [x, y]
define:
  contrast: 5
  power: 4/pi*atan(1/sqrt(contrast))
  r: sqrt(x^2 + y^2)
  # Each quadrant's solution is even or odd about its diagonal.
  even: r^power*cos(power*atan2(y*side - x*side, x*side + y*side))*side
  odd: -sqrt(contrast)*r^power*sin(power*atan2(-(x + y)*side, (y - x)*side))*side
domain: {shape: box, lower: [-1, -1], upper: [1, 1]}
regions:
  first: {where: x > 0 and y > 0, define: {k: contrast, side: 1}, exact: {u: even}}
  second: {where: y > 0, define: {k: 1, side: 1}, exact: {u: odd}}
  third: {where: x < 0, define: {k: contrast, side: -1}, exact: {u: even}}
  fourth: {define: {k: 1, side: -1}, exact: {u: odd}}
equations:
  - div(k*grad(u)) = 0
interfaces:
  - conditions: [jump(u) = 0, jump(k*dn(u)) = 0]
boundary:
  - {where: all, conditions: [u = manufactured]}
