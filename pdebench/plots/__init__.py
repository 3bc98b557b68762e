"""Pictures of runs, sweeps and geometry: the only code that knows matplotlib."""
