"""Functions that are linear in their weights, and what every model of a solution offers."""
