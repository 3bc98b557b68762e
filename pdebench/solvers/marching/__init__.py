"""Evolutions in one space dimension, solved slab by slab on patches that follow the solution."""
