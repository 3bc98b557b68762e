"""Multilayer radial basis function networks for linear problems, after Xu and Zhuang (2015)."""
