"""Evolutions in one space dimension: space-time spectral elements, fitted by least squares slab by slab."""
