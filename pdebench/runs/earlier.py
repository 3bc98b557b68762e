"""The answer that a resumed run holds already. Only a better one takes its place."""

import math

from pdebench.runs.report import Report, is_usable

_KEPT = "A later attempt gave no better answer, so this one is kept."


def stands(earlier: Report, later: Report, is_its_end: bool) -> bool:
    """`is_its_end`: the run was only cut short, and `later` is what it would have given unbroken."""
    return later["status"] == "failed" or (not is_its_end and _rank(earlier) < _rank(later))


def _rank(report: Report) -> tuple[bool, float]:
    estimate = report["estimated_error"]
    return not is_usable(report), math.inf if estimate is None else estimate


def kept(earlier: Report, later: Report, is_complete: bool) -> Report:
    """Until the attempt is complete, the overrides stay the answer's, which marks the run as pending."""
    told = f"{_KEPT} That attempt was {later['status']}. {later['reason'] or ''}".strip()
    notes = [note for note in earlier.get("notes", []) if not note.startswith(_KEPT)]
    taken = ("format", "ending", "overrides") if is_complete else ("format",)
    return earlier | {key: later[key] for key in taken} | {"notes": [*notes, told]}
