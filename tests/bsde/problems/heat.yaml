description: A plane wave under the heat equation, with a driver in z
kind: bsde
dimension: 2
time: [0, 1]
define: {push: 0.5}
start: 0
diffusion: 1
driver: push * z[0]
terminal: sin(x[0] + x[1] / 2)
exact: {u: "exp(-5 / 8 * (1 - t)) * sin(x[0] + x[1] / 2 + push * (1 - t))"}
