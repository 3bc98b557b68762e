name: spectral
description: Chebyshev polynomials of adaptive degree, with singular functions at holes and corners
methods: [collocation]
most_parameters: 5000
gigaflops: 500  # the budget for factorisations
