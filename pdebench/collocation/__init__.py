"""Solving a PDE by making its residuals small at points."""
