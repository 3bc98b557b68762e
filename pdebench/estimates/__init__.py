"""A posteriori error estimates. None reads the exact solution."""
