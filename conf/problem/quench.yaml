description: A hot bar whose end is suddenly cooled. Initial and boundary values conflict
coordinates: [x]
unknowns: [T]
time: [0, 60]
define:
  diffusivity: 1.2e-5
  profile: 293 + 600*erf(x/(2*sqrt(diffusivity*t) + 1e-300))
domain: {shape: box, lower: [0], upper: [0.1]}
equations:
  - T_t = diffusivity*T_xx
initial:
  - T = 893
boundary:
  - {where: x = 0, conditions: [T = 293]}
  - {where: x = 0.1, conditions: [T = profile]}
exact: {T: profile}
