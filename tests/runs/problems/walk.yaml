description: The mean square of a Brownian motion in two dimensions
kind: bsde
dimension: 2
time: [0, 1]
start: 1
drift: 0
diffusion: 1
driver: 0
terminal: dot(x, x)
exact: {u: "dot(x, x) + 2*(1 - t)"}
