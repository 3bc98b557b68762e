description: A harmonic function that is singular just outside a bay of its domain
coordinates: [x, y]
domain: {shape: polar, center: [0, 0], radius: 1 + 0.3*cos(3*theta)}
equations: [lap(u) = 0]
boundary: [{where: all, conditions: [u = manufactured]}]
exact: {u: log((x + 0.85)^2 + y^2)}
