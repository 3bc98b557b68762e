"""A run's status, from what the method found and why the loop ended."""

import math
from typing import Any

import numpy as np

from pdebench.training.loop import Ending
from pdebench.training.method import Outcome

_RAN_OUT = {
    "max_seconds": ("max_seconds", "resume the run to go on"),
    "memory": ("Memory", "resume the run where there is more"),
}


def verdict(outcome: Outcome, ending: Ending, tol: float | None) -> tuple[str, str | None]:
    """The status, and its reason where the user has something to do."""
    estimate = float(outcome.estimated_error)
    if ending == "not_finite" or math.isnan(estimate) or not _is_finite(outcome.solution):
        return "failed", outcome.doubt or (
            "Training met a value that is not finite. Check that every formula is defined on the whole "
            "domain (log, sqrt, division), or try a smaller learning rate or another seed."
        )
    if ending == "signal":
        return "interrupted", "The best solution so far is kept; resume the run to go on."
    spent, advice = _RAN_OUT.get(ending, (None, None))
    if spent and (outcome.doubt or math.isinf(estimate)):
        doubt = f" If that does not help: {outcome.doubt}" if outcome.doubt else ""
        return "unreliable", f"{spent} ran out before the answer could be trusted; {advice}.{doubt}"
    if outcome.doubt or math.isinf(estimate):
        return "unreliable", outcome.doubt or "The error could not be estimated. Train for longer."
    if outcome.at_rounding_level or (tol is not None and estimate <= tol):
        return "converged", None
    if spent:
        return "stopped", f"{spent} ran out; {advice}."
    return "stopped", None if tol is None else f"Training ended before the estimate reached tol={tol:g}."


def _is_finite(tree: Any) -> bool:
    if isinstance(tree, dict | list | tuple):
        return all(map(_is_finite, tree.values() if isinstance(tree, dict) else tree))
    leaf = np.asarray(tree)
    return leaf.dtype.kind != "f" or bool(np.isfinite(leaf).all())
