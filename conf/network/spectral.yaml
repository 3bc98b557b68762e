name: spectral
description: Chebyshev polynomials of adaptive degree, with singular functions at holes and corners
methods: [collocation]
most_parameters: 7000
gigaflops: 2000  # the budget for factorisations
