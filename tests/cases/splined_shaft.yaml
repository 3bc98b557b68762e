description: Prandtl's stress function in a twisted shaft with 23 involute splines, from 276 vertices (mm, MPa)
coordinates: [x, y]
unknowns: [phi]
define: {G: 80e3, twist: 5e-5}
domain: {shape: polygon, file: splined_shaft.outline.csv}
equations: [lap(phi) = -2*G*twist]
boundary:
  - {where: all, conditions: [phi = 0]}
