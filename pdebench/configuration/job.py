"""All that a run needs to know."""

import hashlib
import json
from collections.abc import Collection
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
    reference_table: bytes | None = None  # the file that test.against names

    def resolved(self) -> dict[str, Any]:
        return {"problem": self.source.document, **self.settings.as_dict()}

    def fingerprint(self, ignored: Collection[str] = ()) -> str:
        """Two files of one name, or one file before and after an edit, are different problems."""
        values = {key: value for key, value in self.resolved().items() if key not in ignored}
        digest = hashlib.sha256(json.dumps([self.source.label, values]).encode())
        for content in [*self.source.files.values(), self.reference_table or b""]:
            digest.update(content)
        return digest.hexdigest()
