"""docs/benchmarks.md and its plot, from the benchmark's record."""

import math
import statistics
from pathlib import Path
from typing import Any

from contest import INTERFACES, PROBLEMS
from features import FEATURES
from matplotlib.figure import Figure

from pdebench.runs.tables import Cell, Table

LEVELS = {
    "poisson": (1e-6, 1e-9, 1e-12),
    "flower": (3e-6, 1e-10, 1e-12),
    "ellipsoid": (1e-4, 1e-6, 1e-9),
    "skew_ellipsoid": (1e-4, 1e-6, 1e-9),
    "burgers": (1e-4, 1e-7, 1e-10, 1e-12),
}
COLOURS = {"pdebench": "C0", "ngsolve": "C1", "scimba": "C2"}

Seeds = list[list[dict[str, float]]]


def cost_to_reach(level: float, seeds: Seeds) -> tuple[float, float]:
    """Median seconds and megabytes. Both are infinite if most seeds never get there."""
    costs = [
        min(((r["seconds"], r["megabytes"]) for r in runs if r["error"] <= level), default=(math.inf,) * 2)
        for runs in seeds
    ]
    seconds, memory = map(statistics.median, zip(*costs, strict=True))
    return seconds, memory


def solver_row(problem: str, solver: str, seeds: Seeds) -> dict[str, Cell]:
    best = [min((run["error"] for run in runs), default=math.inf) for runs in seeds]
    costs = {level: cost_to_reach(level, seeds) for level in LEVELS[problem]}
    return {
        "solver": solver,
        **{f"to {k:.0e}": "-" if math.isinf(s) else f"{s:.3g} s, {m:.0f} MB" for k, (s, m) in costs.items()},
        "least error, median": statistics.median(best),
        "least error, worst seed": max(best),
        "seeds": len(seeds),
    }


def standing_row(problem: str, solvers: dict[str, Any]) -> dict[str, Cell]:
    row: dict[str, Cell] = {"problem": problem}
    for title, level in (("rough", LEVELS[problem][0]), ("fine", LEVELS[problem][-1])):
        times = {solver: cost_to_reach(level, entry["seeds"])[0] for solver, entry in solvers.items()}
        ours = times.pop("pdebench")
        rival = min(times, key=lambda solver: times[solver])
        if math.isinf(ours + times[rival]):
            verdict = "not reached by pdebench" if math.isinf(ours) else "reached by pdebench alone"
        else:
            ratio = times[rival] / ours
            verdict = f"{max(ratio, 1 / ratio):.1f} times {'faster' if ratio > 1 else 'slower'} than {rival}"
        row[title] = f"{level:.0e}: {verdict}"
    return row


def feature_row(feature: str, size: str, figures: dict[str, Any]) -> dict[str, Cell]:
    row = FEATURES[feature][size]
    return {
        "feature": feature,
        "size": size,
        "seconds": f"{figures['seconds']:.3g}",
        "ms a step": f"{1000 * figures['step']:.1f}" if "optimizer.steps" in row.get("run", "") else None,
        # The jobs of a sweep are not children that its process waits for.
        "MB": None if row.get("run", "").startswith("-m") else round(figures["megabytes"]),
        "error": figures.get("error"),
        "estimate": figures.get("estimate"),
    }


def draw(contest: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(12, 3.4 * math.ceil(len(contest) / 3)), layout="constrained")
    for index, (problem, solvers) in enumerate(contest.items(), 1):
        axes = figure.add_subplot(math.ceil(len(contest) / 3), 3, index)
        for solver, entry in solvers.items():
            for seed, runs in enumerate(entry["seeds"]):
                seconds, errors = ([run[key] for run in runs] for key in ("seconds", "error"))
                style = {"color": COLOURS[solver], "alpha": 0.6, "label": None if seed else solver}
                axes.loglog(seconds, errors, ".-", linewidth=0.8, **style)
        axes.set(title=problem, xlabel="seconds, whole process", ylabel="relative L² error", xlim=(0.1, 300))
        axes.legend()
    figure.savefig(path, dpi=90)


def write_page(record: dict[str, Any], docs: Path) -> None:
    contest = {problem: record["contest"][problem] for problem in PROBLEMS if problem in record["contest"]}
    tables = []
    for problem, solvers in contest.items():
        rows = [solver_row(problem, solver, entry["seeds"]) for solver, entry in solvers.items()]
        tables.append(f"### `{problem}`\n\n{Table(rows, {}).as_markdown()}")
    features = [
        feature_row(feature, size, record["features"][feature][size])
        for feature, sizes in FEATURES.items()
        for size in sizes
        if size in record["features"].get(feature, {})
    ]
    entries = [entry for section in record.values() for group in section.values() for entry in group.values()]
    text = Path(__file__).with_name("page.md").read_text(encoding="utf-8")
    text = text.format(
        machines="; ".join(sorted({entry["machine"] for entry in entries})),
        standings=Table([standing_row(*item) for item in contest.items()], {}).as_markdown(),
        tables="\n".join(tables),
        features=Table(features, {}).as_markdown(),
        skew=INTERFACES["skew_ellipsoid"],
    )
    (docs / "benchmarks.md").write_text(text, encoding="utf-8")
    draw(contest, docs / "pictures" / "benchmarks.png")
