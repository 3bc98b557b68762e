description: A harmonic function on a triangle that is read from a file
coordinates: [x, y]
domain: {shape: polygon, file: triangle.csv}
equations: [lap(u) = 0]
boundary: [{where: all, conditions: [u = manufactured]}]
exact: {u: exp(x)*cos(y)}
