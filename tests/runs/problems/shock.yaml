description: A steep travelling front
coordinates: [x]
time: [0, 1]
define:
  front: 1/(1 + exp(50*(x - 0.2 - t/2)))
domain: {shape: box, lower: [0], upper: [1]}
equations: [u_t + u*u_x = u_xx/100]
initial: [u = front]
boundary: [{where: all, conditions: [u = front]}]
exact: {u: front}
