"""Solves in a linear basis that grows until the residual stops falling."""
