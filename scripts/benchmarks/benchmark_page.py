"""docs/benchmarks.md and its plot, from the benchmark's record."""

import math
import statistics
from pathlib import Path
from typing import Any

from contest import INTERFACES, PROBLEMS
from matplotlib.figure import Figure

from pdebench.runs.tables import Cell, Table

LEVELS = {
    "poisson": (1e-6, 1e-9, 1e-12),
    "flower": (3e-6, 1e-10, 1e-12),
    "ellipsoid": (1e-4, 1e-6, 5e-10),
    "skew_ellipsoid": (1e-4, 1e-6, 5e-10),
    "burgers": (1e-3, 1e-4, 1e-6),
}
COLOURS = {"pdebench": "C0", "ngsolve": "C1", "scimba": "C2"}
PAGE = """\
# Speed beside other solvers

`scripts/benchmark` runs each solver in turn, in its own environment, and writes this page. The rivals are
NGSolve (high-order finite elements) and scimba (a neural solver in JAX with second-order optimizers).
`scripts/benchmarks/settings.yaml` holds their versions and settings; an expert may get more from either.
Machine: {machines}.

![Error against seconds](benchmarks.png)

A cell gives the seconds and peak memory of the quickest run that reached that error, as medians over the
seeds. A dash means that most seeds never reached it. The error is the relative L² error at 10,000 random
points. Seconds count from the start of the process, with imports, meshing and compiling, and a cold cache.

{tables}
## What is compared

- pdebench runs its default settings with a ladder of `tol` and no plots. Its time runs to the command's exit,
  with the error estimate and the run's folder. A rival's time ends when its solution exists.
- NGSolve runs a ladder of element orders. It has no seed, so its seeds are repeats. Its Burgers mesh is
  graded towards the shock, whose place the other solvers are not told.
- scimba trains once for each seed and is scored as it goes, with the clock stopped. It is not run in 3-D.
- `skew_ellipsoid` is `ellipsoid` with a solution that is not radial: `{skew[0]}` inside and
  `{skew[1]}` outside.
"""

Seeds = list[list[dict[str, float]]]


def time_to_reach(level: float, seeds: Seeds) -> str:
    costs = [
        min(
            ((run["seconds"], run["megabytes"]) for run in runs if run["error"] <= level),
            default=(math.inf,) * 2,
        )
        for runs in seeds
    ]
    seconds, memory = map(statistics.median, zip(*costs, strict=True))
    return "-" if math.isinf(seconds) else f"{seconds:.3g} s, {memory:.0f} MB"


def solver_row(problem: str, solver: str, seeds: Seeds) -> dict[str, Cell]:
    best = [min((run["error"] for run in runs), default=math.inf) for runs in seeds]
    return {
        "solver": solver,
        **{f"to {level:.0e}": time_to_reach(level, seeds) for level in LEVELS[problem]},
        "least error, median": statistics.median(best),
        "least error, worst seed": max(best),
        "seeds": len(seeds),
    }


def draw(record: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(12, 3.4 * math.ceil(len(record) / 3)), layout="constrained")
    for index, (problem, solvers) in enumerate(record.items(), 1):
        axes = figure.add_subplot(math.ceil(len(record) / 3), 3, index)
        for solver, entry in solvers.items():
            for seed, runs in enumerate(entry["seeds"]):
                seconds, errors = ([run[key] for run in runs] for key in ("seconds", "error"))
                style = {"color": COLOURS[solver], "alpha": 0.6, "label": None if seed else solver}
                axes.loglog(seconds, errors, ".-", linewidth=0.8, **style)
        axes.set(title=problem, xlabel="seconds, whole process", ylabel="relative L² error", xlim=(0.1, 1000))
        axes.legend()
    figure.savefig(path, dpi=90)


def write_page(record: dict[str, Any], docs: Path) -> None:
    record = {problem: record[problem] for problem in PROBLEMS if problem in record}
    tables = []
    for problem, solvers in record.items():
        rows = [solver_row(problem, solver, entry["seeds"]) for solver, entry in solvers.items()]
        tables.append(f"## `{problem}`\n\n{Table(rows, {}).as_markdown()}")
    machines = sorted({entry["machine"] for solvers in record.values() for entry in solvers.values()})
    text = PAGE.format(
        machines="; ".join(machines), tables="\n".join(tables), skew=INTERFACES["skew_ellipsoid"]
    )
    (docs / "benchmarks.md").write_text(text, encoding="utf-8")
    draw(record, docs / "benchmarks.png")
