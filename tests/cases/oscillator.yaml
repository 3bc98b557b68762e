description: A nonlinear oscillator that spirals onto its limit cycle through eight turns
coordinates: [s]
unknowns: [p, q]
define:
  radius: 1/sqrt(1 + 99*exp(-0.4*s))
domain: {shape: box, lower: [0], upper: [50]}
equations:
  - p_s = 0.2*p*(1 - p^2 - q^2) - q
  - q_s = 0.2*q*(1 - p^2 - q^2) + p
boundary:
  - {where: s = 0, conditions: [p = 0.1, q = 0]}
  - {where: rest, conditions: []}
exact: {p: radius*cos(s), q: radius*sin(s)}
