"""A mesh-free PDE solver.

result = pdebench.solve("flower", tol=1e-10)
result.solution([[0.1, 0.2]])
"""

from pdebench.errors import InputError
from pdebench.version import __version__
lazy from pdebench.api import load, load_problem, resume, solve
lazy from pdebench.runs.result import Result
lazy from pdebench.runs.solution import Solution

__all__ = ["InputError", "Result", "Solution", "__version__", "load", "load_problem", "resume", "solve"]
