"""A mesh-free PDE solver."""
