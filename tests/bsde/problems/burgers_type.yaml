description: A Burgers-type equation, whose driver multiplies u by its gradient
kind: bsde
dimension: 20
time: [0, 1]
define: {wave: 1 / (1 + exp(-t - mean(x)))}
start: 0
diffusion: dimension
driver: (u - (2 + dimension) / (2 * dimension)) * sum(z)
terminal: wave
exact: {u: wave}
