"""The known values that hold for a problem as it is now, overrides included."""

import math
from functools import lru_cache
from typing import Any

import jax

from pdebench.bsde.checks import fault_of_exact
from pdebench.bsde.document import Document, Reference
from pdebench.bsde.problem import BsdeProblem
from pdebench.errors import InputError, suggestion
from pdebench.formulas.syntax import parse

_STATING = ("dimension", "time", "start", "drift", "diffusion", "correlation", "driver", "terminal")


@lru_cache(maxsize=1)
def references(problem: BsdeProblem) -> list[Reference]:
    """The first one scores the result. Needs double precision."""
    current = problem.source.document
    original = problem.source.original or current
    # References that were themselves given as overrides are about the problem as overridden.
    base = original if original.get("reference") == current.get("reference") else current
    stored = [entry for entry in problem.document.reference if _holds(entry, base, current)]
    return _from_exact(problem, original) + stored


def _from_exact(problem: BsdeProblem, original: dict[str, Any]) -> list[Reference]:
    current = problem.source.document
    if not problem.document.exact:
        return []
    fault, value = fault_of_exact(problem), float(jax.jit(problem.exact)(problem.time[0], problem.start))
    if not fault and math.isfinite(value):
        return [Reference(value=value, uncertainty=0, source="exact solution")]
    if original.get("exact") == current["exact"] and _statement(original) != _statement(current):
        return []  # it solved the problem before the overrides
    fault = fault or "is not finite at the start"
    raise InputError(f"exact.u: '{problem.document.exact.u!s:.100}' {fault}; correct it or leave it out")


def _holds(entry: Reference, base: dict[str, Any], current: dict[str, Any]) -> bool:
    amended, wanted = _statement(base), _statement(current)
    for name, value in entry.when.items():
        key = f"define.{name}" if f"define.{name}" in amended | wanted else name
        if key not in amended | wanted:
            names = [known.removeprefix("define.") for known in wanted]
            raise InputError(f"reference: 'when' names '{name}', which is unknown. {suggestion(name, names)}")
        amended[key] = _meaning(value)
    return amended == wanted


def _statement(document: dict[str, Any]) -> dict[str, Any]:
    """All that decides the answer."""
    keys = {key: document.get(key, Document.model_fields[key].default) for key in _STATING}
    names = {f"define.{name}": formula for name, formula in (document.get("define") or {}).items()}
    return {key: _meaning(formula) for key, formula in (keys | names).items()}


def _meaning(formula: Any) -> Any:
    """Equal for formulas that differ only in spacing or in how a number is spelt."""
    try:
        return parse(formula)
    except InputError:
        return formula  # an override may have replaced it because it was unreadable
