"""A mesh-free PDE solver.

result = pdebench.solve("flower", tol=1e-10)
result.solution([[0.1, 0.2]])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdebench.errors import InputError

if TYPE_CHECKING:
    from pdebench.api import load, load_problem, resume, solve
    from pdebench.runs.result import Result
    from pdebench.runs.solution import Solution

__version__ = "0.1.0"
__all__ = ["InputError", "Result", "Solution", "load", "load_problem", "resume", "solve"]


def __getattr__(name: str) -> Any:
    """JAX takes a second to import, so it waits until a name here is used."""
    if name not in __all__:
        raise AttributeError(f"module 'pdebench' has no attribute '{name}'")
    module = {"Result": "runs.result", "Solution": "runs.solution"}.get(name, "api")
    return getattr(import_module(f"pdebench.{module}"), name)


def __dir__() -> list[str]:
    return __all__
