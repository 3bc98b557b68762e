"""The finished value against the known one."""

from typing import Any

from pdebench.bsde.reference import references
from pdebench.bsde.solution import BsdeSolution
from pdebench.settings import Settings


def score(solution: BsdeSolution, settings: Settings) -> dict[str, Any]:
    """Against a reference of zero there is no relative error."""
    known: list[dict[str, Any]] = [
        entry.model_dump(exclude={"when"})
        | {"relative_error": abs(solution.value / entry.value - 1) if entry.value else None}
        for entry in references(solution.problem)
    ]
    return {
        "relative_l2": known[0]["relative_error"] if known else None,
        "max_error": abs(solution.value - known[0]["value"]) if known else None,
        "reference": known[0] if known else None,
        "other_references": known[1:],
    }
