"""Trained networks, as plain JAX functions of their weights and one point."""
