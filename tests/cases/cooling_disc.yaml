description: A spot of heat spreading in a disc
coordinates: [x, y]
time: [0, 0.5]
define:
  spot: exp(-((x - 0.2)^2 + (y + 0.1)^2)/(t + 0.4))/(t + 0.4)
domain: {shape: ball, center: [0, 0], radius: 1}
equations:
  - u_t = lap(u)/4
initial:
  - u = spot
boundary:
  - {where: all, conditions: [dn(u) + u = dn(spot) + spot]}
exact: {u: spot}
