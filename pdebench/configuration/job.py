"""All that a run needs to know."""

from dataclasses import dataclass, field
from typing import Any

from pdebench.configuration.overrides import Overrides
from pdebench.problems.source import ProblemSource
from pdebench.settings import Settings


@dataclass(frozen=True)
class Job:
    source: ProblemSource
    settings: Settings
    overrides: Overrides = field(default_factory=dict)  # as the user gave them; they label tables
    published: dict[str, float] = field(default_factory=dict)  # the source paper's figures, by metric

    def resolved(self) -> dict[str, Any]:
        return {"problem": self.source.document, **self.settings.as_dict()}
