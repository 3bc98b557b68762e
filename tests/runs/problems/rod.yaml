description: A rod with a sine load
coordinates: [x]
define: {k: 2}
domain: {shape: box, lower: [0], upper: [1]}
equations: [-k*u_xx = k*pi^2*sin(pi*x)]
boundary: [{where: all, conditions: [u = 0]}]
exact: {u: sin(pi*x)}
