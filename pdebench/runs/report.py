"""The content of result.json, and the few lines of it that the user reads."""

import json
import math
import platform
from importlib.metadata import version
from typing import Any

from pdebench.configuration.job import Job
from pdebench.configuration.overrides import Overrides, plain
from pdebench.runs.folder import FORMAT, RunFolder
from pdebench.settings import SOLVER_GROUPS
from pdebench.version import __version__

Report = dict[str, Any]
_ERRORS = {
    "estimated_error": "estimated error",
    "estimated_largest_error": "at worst, about",
    "relative_l2": "relative L2 error",
}


def is_usable(report: Report) -> bool:
    return report["status"] in ("converged", "stopped")


def objective(report: Report | None) -> float:
    """What a run returns to Hydra: its error if that was measured, or else an estimate that holds."""
    if report and report["relative_l2"] is not None:
        return report["relative_l2"]
    return report["estimated_error"] if report and is_usable(report) else math.inf


def is_complete(report: Report | None, job: Job) -> bool:
    """Whether resuming would change nothing. A report stays in place while more is asked of its run."""
    if report is None or report.get("ending") not in ("tol", "finished", "not_finite"):
        return False
    return report["overrides"] == job_report(job, "", None)["overrides"]


def record_failure(folder: RunFolder, reason: str) -> None:
    """It never takes the place of an answer. The caller holds the folder's lock."""
    if (report := folder.read_result()) is None or report["status"] == "failed":
        folder.write_result(job_report(folder.read_job(), "failed", reason))


def blank_report(status: str, reason: str | None, problem: str, overrides: Overrides) -> Report:
    return {
        "format": FORMAT,
        "status": status,
        "reason": reason,
        "problem": problem,
        "relative_l2": None,
        "estimated_error": None,
        "overrides": overrides,
    }


def job_report(job: Job, status: str, reason: str | None, entries: Report | None = None) -> Report:
    settings = job.settings
    report = blank_report(status, reason, job.source.label, job.overrides) | (entries or {})
    report |= {group: getattr(settings, group).name for group in SOLVER_GROUPS}
    report |= {"method": settings.method, "seed": settings.seed, "published": job.published}
    # JSON has no NaN or infinity.
    return json.loads(json.dumps(plain(report)), parse_constant=lambda name: None)


def versions() -> Report:
    libraries = {name: version(name) for name in ("jax", "jaxlib", "numpy", "scipy")}
    return {"pdebench": __version__, "python": platform.python_version(), **libraries}


def report_text(report: Report) -> str:
    lines = [("status", report["status"])]
    if report.get("value") is not None:
        lines.append(("value", f"{report['value']:.10g}"))
    if report.get("explained_variance") is not None:
        lines.append(("Z explains", f"{report['explained_variance']:.1%} of the terminal variance"))
    for name, found in (report.get("inferred") or {}).items():
        value, spread = found["value"], found["standard_error"]
        shown = "undetermined" if value is None else f"{value:.8g}"
        lines.append((name, shown + (" (no standard error)" if spread is None else f" +- {spread:.2g}")))
    for key, title in _ERRORS.items():
        if report.get(key) is not None:
            place = report["largest_error_at"].items() if key == "estimated_largest_error" else ()
            near = ", ".join(f"{name} = {value:.4g}" for name, value in place)
            lines.append((title, f"{report[key]:.2e}" + f" (near {near})" * bool(near)))
    if reference := report.get("reference") and report["reference"].get("estimated_error"):
        lines.append(("reference's error", f"{reference:.2e} (estimated)"))
    if seconds := report.get("seconds"):
        lines.append(("seconds", "{total:.1f} (compile {compile:.1f}, solve {solve:.1f})".format(**seconds)))
    lines += [("note", note) for note in report.get("notes", [])]
    if report.get("reason"):
        lines.append(("reason", report["reason"]))
    return "\n".join(f"{title:<18} " + text.replace("\n", "\n" + " " * 19) for title, text in lines)
