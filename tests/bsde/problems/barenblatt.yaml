description: Black-Scholes-Barenblatt equation, from unequal starting prices
kind: bsde
dimension: 100
time: [0, 1]
start: 0.75 + 0.25 * cos(pi * index)
diffusion: 0.4 * x
driver: -0.05 * (u - dot(grad(u), x))
terminal: dot(x, x)
exact: {u: "exp((0.05 + 0.4^2) * (1 - t)) * dot(x, x)"}
