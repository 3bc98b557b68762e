"""A problem as its author wrote it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ProblemSource:
    """Plain data that stand alone: the files a problem names are held, not referred to."""

    label: str  # for messages and titles only
    document: dict[str, Any]  # with overrides applied
    files: dict[str, bytes] = field(default_factory=dict)  # by the name that the document uses
    original: dict[str, Any] | None = None  # the document before overrides, if there were any

    @property
    def kind(self) -> str:
        return self.document.get("kind") or "pde"
