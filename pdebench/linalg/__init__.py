"""Factorisations for least squares: dense, along a chain of cells, on several devices, and sketched."""
