description: A zero-coupon bond under the Cox-Ingersoll-Ross short rate, which has no exact step
kind: bsde
dimension: 1
time: [0, 5]
define:
  speed: 0.8
  level: 0.06
  noise: 0.25
  root: sqrt(speed^2 + 2 * noise^2)
  grown: exp(root * (5 - t)) - 1
  below: (root + speed) * grown + 2 * root
start: 0.02
drift: speed * (level - x)
diffusion: noise * sqrt(max(x, 0))
driver: -x * u
terminal: 1
exact:
  u: (2 * root * exp((speed + root) * (5 - t) / 2) / below)^(2 * speed * level / noise^2) * exp(-2 * grown * x / below)
