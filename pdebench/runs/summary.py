"""All runs below a folder in one table: a row for each setting, with the median and spread over seeds."""

import statistics
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pdebench.errors import InputError
from pdebench.files import SharedFolder
from pdebench.runs.folder import RunFolder, runs_below
from pdebench.runs.report import Report, blank_report, is_complete, job_report
from pdebench.runs.tables import Cell, Table
from pdebench.settings import SOLVER_GROUPS
lazy from pdebench.plots.sweep import plot_sweep

_NO_EFFECT_ON_THE_ROW = ("seed", "plots", "checkpoint_seconds")
_FORMATS = {"value mean": ".8g", "value": ".8g", "seconds": ".1f"}


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    report: Report
    setting: str  # equal for runs that differ in their seed alone
    is_pending: bool = False  # whether resuming it would do anything


def read_runs(path: Path) -> list[Run]:
    runs = [_read_run(folder) for folder in runs_below(path)]
    if not runs:
        raise InputError(f"there are no runs below '{path}'")
    return runs


def write_summary(folder: SharedFolder, runs: list[Run], plots: bool = True) -> Table:
    varying = _varying_keys(runs)
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.setting, []).append(run)
    table = Table([_group_row([run.report for run in group], varying) for group in groups.values()], _FORMATS)
    _adopt_unlisted(folder)
    folder.write("runs.csv", Table([_run_row(run, varying, folder.path) for run in runs], {}).as_csv())
    folder.write("summary.csv", table.as_csv())
    folder.write("summary.md", table.as_markdown())
    folder.write("summary.tex", table.as_latex())
    if plots and (trained := [run for run in runs if run.folder.solution.exists()]):
        with TemporaryDirectory() as drafts:
            for plot in plot_sweep(Path(drafts), [_plotted(run, varying) for run in trained]):
                folder.write(f"comparison/{plot.name}", plot.read_bytes())
    return table


def _adopt_unlisted(folder: SharedFolder) -> None:
    """A summary of format 1 or 2 has no ledger."""
    runs = folder.path / "runs.csv"
    if not folder.ledger.exists() and runs.is_file() and runs.read_bytes().startswith(b"folder,problem,"):
        paths = [runs, *(folder.path / f"summary.{own}" for own in ("csv", "md", "tex"))]
        paths += folder.path.glob("comparison/*.png")
        folder.adopt(*(path.read_bytes() for path in paths if path.is_file()))


def _read_run(folder: RunFolder) -> Run:
    try:
        job = folder.read_job() if folder.config.exists() else None
        report = folder.read_result()
    except (InputError, OSError) as error:
        return Run(folder, blank_report("unreadable", str(error), folder.path.name, {}), str(folder.path))
    if job is not None:
        setting = job.fingerprint(_NO_EFFECT_ON_THE_ROW)
        return Run(
            folder, report or job_report(job, "unfinished", None), setting, not is_complete(report, job)
        )
    assert report is not None  # a folder with neither is not listed
    return Run(folder, report, repr((report["problem"], _without_seed(report["overrides"]))))


def _without_seed(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in _NO_EFFECT_ON_THE_ROW}


def _varying_keys(runs: list[Run]) -> list[str]:
    keys = dict.fromkeys(key for run in runs for key in _without_seed(run.report["overrides"]))
    return [key for key in keys if len({str(_setting(run.report, key)) for run in runs}) > 1]


def _setting(report: Report, key: str) -> Any:
    if key.startswith("~") and key in report["overrides"]:
        return "removed"
    return report["overrides"].get(key, report.get(key, "default") if key in SOLVER_GROUPS else "default")


def _labels(report: Report, varying: list[str]) -> dict[str, Cell]:
    return {"problem": report["problem"]} | {key: str(_setting(report, key)) for key in varying}


def _figures(reports: list[Report], key: str) -> list[float]:
    return [float(report[key]) for report in reports if isinstance(report.get(key), int | float)]


def _median(values: list[float]) -> float | None:
    return statistics.median(values) if values else None


def _group_row(reports: list[Report], varying: list[str]) -> dict[str, Cell]:
    statuses = Counter(report["status"] for report in reports)
    row = _labels(reports[0], varying)
    row["runs"] = ", ".join(f"{count} {status}" for status, count in statuses.items())
    published = reports[0].get("published", {})
    for metric in dict.fromkeys(["relative_l2", *published]):
        values = _figures(reports, metric)
        prefix = "" if metric == "relative_l2" else f"{metric} "
        row[f"{metric} median"] = _median(values)
        row[f"{prefix}best"], row[f"{prefix}worst"] = min(values, default=None), max(values, default=None)
        row[f"{prefix}published"] = published.get(metric)
    row["reference's error"] = _median(
        _figures([own.get("reference") or {} for own in reports], "estimated_error")
    )
    row["estimated_error"] = _median(_figures(reports, "estimated_error"))
    values = _figures(reports, "value")
    row["value mean"] = statistics.fmean(values) if values else None
    row["value deviation"] = statistics.stdev(values) if len(values) > 1 else None
    row["seconds"] = _median(_figures([report.get("seconds", {}) for report in reports], "total"))
    faults = [report["reason"] for report in reports if report["status"] in ("failed", "unreadable")]
    row["reason"] = textwrap.shorten(faults[0], 100, placeholder="...") if faults else None
    return row


def _run_row(run: Run, varying: list[str], root: Path) -> dict[str, Cell]:
    report = run.report
    keys = ("status", "relative_l2", "estimated_error", "value", "iterations", "reason")
    return {
        "folder": run.folder.path.relative_to(root).as_posix(),
        **_labels(report, varying),
        "seed": report.get("seed", report["overrides"].get("seed")),
        "seconds": report.get("seconds", {}).get("total"),
        **{key: report.get(key) for key in keys},
    }


def _plotted(run: Run, varying: list[str]) -> dict[str, Any]:
    settings = {key: _setting(run.report, key) for key in varying}
    return {
        "problem": run.report["problem"],
        "label": " ".join(f"{key}={value}" for key, value in settings.items()) or "default",
        "settings": settings,
        "seed": run.report["seed"],
        "result": run.report,
        "history": run.folder.read_history(),
    }
