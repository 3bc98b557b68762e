"""Semilinear parabolic equations in many dimensions, solved along the paths of their diffusion."""
