name: patches
description: Polynomials on patches that follow the solution, marched through time; for one coordinate
methods: [collocation]
gigaflops: 1000  # the budget
