"""The sizes at which Levenberg-Marquardt changes its way. They can be read without loading JAX."""

MOST_FACTORISED = 10_000  # parameters, on a CPU
SKETCH_ROWS = 1024
