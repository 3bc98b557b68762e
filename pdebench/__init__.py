"""A mesh-free PDE solver.

result = pdebench.solve("flower", tol=1e-10)
result.solution([[0.1, 0.2]])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdebench.errors import InputError
from pdebench.version import __version__

if TYPE_CHECKING:
    from pdebench.api import load, load_problem, resume, solve
    from pdebench.runs.result import Result
    from pdebench.runs.solution import Solution

__all__ = ["InputError", "Result", "Solution", "__version__", "load", "load_problem", "resume", "solve"]


def __getattr__(name: str) -> Any:
    """NumPy and SciPy take a while to import, so they wait until a name here is used."""
    if name not in __all__:
        raise AttributeError(f"module 'pdebench' has no attribute '{name}'")
    module = {"Result": "runs.result", "Solution": "runs.solution"}.get(name, "api")
    return getattr(import_module(f"pdebench.{module}"), name)


def __dir__() -> list[str]:
    return __all__
