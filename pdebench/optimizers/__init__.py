"""Levenberg-Marquardt and its linear algebra, and adapters to optax."""
