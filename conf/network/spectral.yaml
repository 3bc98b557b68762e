name: spectral
description: Chebyshev polynomials of adaptive degree, with singular functions at holes
methods: [collocation]
most_parameters: 7000
gigaflops: 2000  # the budget for factorisations
