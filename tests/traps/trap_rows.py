"""The rows of traps.yaml, and what became of a run of one."""

import re
from pathlib import Path

import numpy as np
import yaml

import pdebench

WAYS = {
    "default": {},
    "loose": {"tol": 1e-2},
    "network": {"network": "densenet", "optimizer.steps": 40},
}
_DOCUMENT = yaml.safe_load(Path(__file__).with_name("traps.yaml").read_text(encoding="utf-8"))
TRAPS = {name: row for kind in _DOCUMENT["kinds"].values() for name, row in kind.items()}
_NOISE, _READINGS = 1e-3, 60


def _with_readings(row, folder):
    """At random places, with a little noise."""
    names, rng = ["x", "t"][: 1 + ("time" in row["problem"])], np.random.default_rng(0)
    points = rng.random((_READINGS, len(names)))
    values = eval(row["readings"].replace("^", "**"), vars(np) | dict(zip(names, points.T, strict=True)))
    table = np.c_[points, values + _NOISE * rng.normal(size=_READINGS)]
    np.savetxt(folder / "readings.csv", table, delimiter=",", header=",".join([*names, "u"]), comments="")
    return row["problem"] | {"data": str(folder / "readings.csv")}


def outcome(row, way, folder):
    """right, warned, told or SILENT, and what was said or measured."""
    problem = _with_readings(row, folder) if "readings" in row else row["problem"]
    try:
        result = pdebench.solve(problem, WAYS[way] | ({} if way == "network" else row.get("settings", {})))
    except pdebench.InputError as refusal:
        return "told", str(refusal)
    if not result.usable:
        return "told", " ".join([result.report["reason"], *result.report["notes"]])
    if "constant" in row:
        found = result.report["inferred"]["k"]
        return "right" if abs(abs(found["value"]) - row["constant"]) < 4 * found[
            "standard_error"
        ] else "SILENT", found
    if "right" not in row:
        return "SILENT", result
    points, formula = row.get("points") or [row["spot"]], row.get("formula", "u")
    found, right = result.solution.evaluate(np.array(points, float), [formula, str(row["right"])]).T
    error = np.sqrt(np.mean((found - right) ** 2)) / (np.abs(right).max() or 1)
    said = f"error {error:.1e}, estimated {result.estimated_error:.1e}"
    if error < max(10 * result.estimated_error, float(row.get("floor", 1e-8))):
        return "right", said
    if "spot" in row:
        is_warned = result.solution.errors(np.array(points, float), [formula]).is_doubtful.all()
        is_covered = formula == "u" and error < 3 * result.report.get("estimated_largest_error", 0)
        return "warned" if is_warned or is_covered else "SILENT", said
    return "SILENT", said


def is_as_expected(row, verdict, said):
    """Of a default run: solved, unless the row has a message or a spot."""
    if verdict == "told":
        return bool(re.search(row.get("message", "(?!)"), said))
    return verdict != "SILENT"
