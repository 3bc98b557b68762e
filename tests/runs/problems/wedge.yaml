description: A harmonic function that is singular at the re-entrant corner of an L
coordinates: [x, y]
domain: {shape: polygon, vertices: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
equations: [lap(u) = 0]
boundary: [{where: all, conditions: [u = manufactured]}]
exact: {u: "(x^2 + y^2)^(1/3)*cos(2/3*atan2(x + y, y - x))"}
