# The outline comes from Natural Earth (public domain). Its scale is our choice.
description: A potential recovered from its force field, on the outline of mainland China
coordinates: [x, y]
domain: {shape: polygon, file: data/potential.outline.csv}
exact:
  u: 1 + y^2 - 2*x^2 + x^6
equations:
  - -grad(u) = [4*x - 6*x^5, -2*y]
boundary:
  - where: all
    conditions:
      - u = manufactured
