description: One hot edge between two cold ones. The boundary values jump at two corners
coordinates: [x, y]
define:
  strip: 2/pi*atan2(sin(pi*x), sinh(pi*y))
domain: {shape: box, lower: [0, 0], upper: [1, 0.7]}
equations:
  - lap(u) = 0
boundary:
  - {where: y = 0, conditions: [u = 1]}
  - {where: y = 0.7, conditions: [u = strip]}
  - {where: rest, conditions: [u = 0]}
exact: {u: strip}
