"""Whether a problem has one solution, and whether the one that was found is stable."""
