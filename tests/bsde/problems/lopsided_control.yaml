description: Linear-quadratic control with no symmetry, since each component has its own weight, noise and target
kind: bsde
dimension: 50
time: [0, 1]
define:
  lam: 2
  weight: 0.02 + 0.5 * sin(index)^2
  noise: 0.5 + index / dimension
  target: cos(3 * index)
  shrink: 1 + 4 * lam * weight * (1 - t)
start: 0
diffusion: noise
driver: -lam * dot(grad(u), grad(u))
terminal: sum(weight * (x - target)^2)
exact:
  u: sum(weight * (x - target)^2 / shrink + noise^2 * log(shrink) / (4 * lam))
