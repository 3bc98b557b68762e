description: A warm bar whose end is suddenly cooled
coordinates: [x]
time: [0, 1]
domain: {shape: box, lower: [0], upper: [1]}
equations: [u_t = u_xx/20]
initial: [u = 1]
boundary: [{where: all, conditions: [u = manufactured]}]
exact: {u: erf(x/(sqrt(t/5) + 1e-300))}
