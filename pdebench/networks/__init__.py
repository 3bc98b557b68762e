"""Functions with parameters that can stand for a solution, evaluated with their derivatives."""
