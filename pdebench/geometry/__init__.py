"""Shapes, and the points, normals and measures of the regions they make. NumPy only."""
