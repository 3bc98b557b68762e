name: patches
description: Polynomials on patches that follow the solution; steady in the plane, or on a line with time
methods: [collocation]
gigaflops: 1000  # the budget
