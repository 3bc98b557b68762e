"""The table regression's rows (tests/tables/*.yaml), their recorded figures, and the verdict on new ones."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs import ROOT, Measurement, Record, read_record

from pdebench.cli.overrides import read_words
from pdebench.configuration.compose import job_of
from pdebench.errors import located
from pdebench.schema import Schema, validated
from pdebench.yaml_text import parse_yaml

TABLES = ROOT / "tests" / "tables"
_LEAST_SLACK = 10.0  # a few seeds can lie close together by chance


class Row(Schema):
    name: str
    overrides: list[str] = []
    metric: str = "relative_l2"
    against: float | None = None
    target: float | None = None
    seed_limit: float | None = None
    seeds: list[int] = [0]
    slack: float = 100
    ci: bool = False
    missed: bool = False  # its published figure, as the page says; the record still guards it

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word.replace("problem=.", f"problem={TABLES}/.") for word in self.overrides)

    def published(self) -> float | None:
        request = read_words(self.words)
        with request.session() as session:
            published = job_of(session.compose(request.words), request).published
        return None if self.against else published.get(self.metric)

    def measurement(self, report: dict[str, Any]) -> Measurement:
        figure: Any = report
        for step in self.metric.split("."):
            figure = figure.get(step) if isinstance(figure, dict) else None
        if figure is not None and self.against:
            figure = abs(figure / self.against - 1)
        return {"figure": figure, "status": report["status"]}

    def guard(self, recorded: dict[int, Measurement]) -> float:
        """Other rounding draws a seed anew, so it may pass the worst on record by as much as they spread."""
        if not (values := figures(recorded)):
            return math.inf
        spread = max(values) / max(min(values), 1e-300) if len(values) > 1 else math.inf
        return max(values) * min(max(spread, _LEAST_SLACK), self.slack)

    def faults(
        self, measured: dict[int, Measurement], recorded: dict[int, Measurement], excusing: bool = False
    ) -> list[str]:
        """A published figure is held against the median of all the seeds, and never against fewer."""
        is_whole, seed_limit = set(measured) >= set(self.seeds) and not excusing, self.seed_limit or math.inf
        limit = (self.target or self.published()) if is_whole else None if self.seed_limit else self.target
        values, guard = figures(measured), self.guard(recorded)
        median, worst = statistics.median(values), max(values)
        tests = [
            (math.isinf(worst), "a run gave no figure"),
            (median > (limit or math.inf), f"the median {median:.2e} is above the limit {limit or 0:.2e}"),
            (worst > seed_limit, f"the worst seed's {worst:.2e} is above its limit {seed_limit:.2e}"),
            (median > guard, f"the median {median:.2e} is far above the recorded figures, past {guard:.2e}"),
        ]
        return [f"{self.name}: {message}" for failed, message in tests if failed]


class _TableFile(Schema):
    title: str
    description: str = ""
    overrides: list[str] = []
    seeds: list[int] = [0]
    slack: float = 100
    rows: list[Row]


@dataclass(frozen=True)
class ResultTable:
    name: str
    title: str
    description: str
    rows: list[Row]

    @property
    def record_file(self) -> Path:
        return TABLES / "recorded" / f"{self.name}.json"

    def record(self, measured: Record | None = None) -> Record:
        """Each run has a `figure` (null when it gave none) and a `status`."""
        return read_record(self.record_file, [row.name for row in self.rows], measured)


def figures(measurements: dict[int, Measurement]) -> list[float]:
    return [math.inf if entry["figure"] is None else entry["figure"] for entry in measurements.values()]


def table_names() -> list[str]:
    return sorted(path.stem for path in TABLES.glob("*.yaml"))


def read_table(name: str) -> ResultTable:
    with located(f"{name}.yaml"):
        table = validated(_TableFile, parse_yaml((TABLES / f"{name}.yaml").read_bytes()))
    common = {"seeds": table.seeds, "slack": table.slack}
    rows = [
        Row(**common | row.model_dump(exclude_unset=True) | {"overrides": table.overrides + row.overrides})
        for row in table.rows
    ]
    return ResultTable(name, table.title, table.description, rows)
