"""Solve every built-in problem, and write docs/gallery.md, its pictures, and the manual's others."""

import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
from jobs import ROOT, exit_status, run_jobs
from matplotlib.figure import Figure

import pdebench
from pdebench.configuration.catalog import descriptions
from pdebench.plots.section import Section, draw_outlines, frame

PICTURES = ROOT / "docs" / "pictures"
PIXELS, COLUMNS = 240, 4
SETTINGS = {"pde": "tol=1e-6", "bsde": "sampler.paths=20000"}
INTRODUCTION = """\
# The built-in problems

`pdebench problem=NAME` solves one, and its file in `conf/problem/` is a start for your own. A picture shows
the first unknown over the first two variables, with any other coordinate at its middle and time at its end.
For a BSDE problem it shows u(0, start) as training goes on. `scripts/gallery` makes this page.

"""


def draw_field(axes: Any, solution: pdebench.Solution) -> None:
    section = Section.through_middle(solution.problem)
    values = solution.evaluate(section.grid(PIXELS))[:, 0].reshape(PIXELS, PIXELS)
    axes.imshow(values, origin="lower", extent=section.extent)
    draw_outlines(axes, solution.problem)
    frame(axes, solution.problem, margin=0.01)
    axes.set_axis_off()


def draw_training(axes: Any, history: list[dict[str, Any]]) -> None:
    axes.plot(*np.transpose([(row["iteration"], row["value"]) for row in history]))
    axes.set_position((0.3, 0.12, 0.62, 0.8))
    axes.locator_params(nbins=3)
    axes.ticklabel_format(useOffset=False)
    axes.tick_params(labelsize=7)


def draw(result: pdebench.Result, path: Path) -> None:
    figure = Figure(figsize=(2, 2))
    axes = figure.add_axes((0, 0, 1, 1))
    if result.value is None:
        draw_field(axes, result.solution)
    else:
        draw_training(axes, result.history)
    figure.savefig(path, dpi=100)


def main() -> int:
    texts = descriptions("problem")
    kinds = {name: pdebench.load_problem(name).kind for name in texts}
    names = sorted(texts, key=lambda name: kinds[name] == "bsde")
    jobs = [((f"problem={name}", SETTINGS[kinds[name]]), 0) for name in names]
    reports = run_jobs(jobs, reuse=False)
    for name, job in zip(names, jobs, strict=True):
        draw(pdebench.load(reports[job]["folder"]), PICTURES / f"{name}.png")
    with tempfile.TemporaryDirectory() as folder:
        pdebench.solve("flower", activation="silu", folder=folder)
        shutil.copy(Path(folder, "plots", "solution.png"), PICTURES / "first_run.png")
    with tempfile.TemporaryDirectory() as folder, chdir(ROOT / "tests" / "cases"):
        pdebench.solve("heat_sink.yaml", tol=1e-6, folder=folder)
        shutil.copy(Path(folder, "plots", "patches.png"), PICTURES / "patches.png")

    cells = [f"![{name}](pictures/{name}.png)<br>`{name}`<br>{texts[name]}" for name in names]
    rows = [
        [""] * COLUMNS,
        ["---"] * COLUMNS,
        *(cells[k : k + COLUMNS] for k in range(0, len(cells), COLUMNS)),
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    (ROOT / "docs" / "gallery.md").write_text(INTRODUCTION + table, encoding="utf-8")
    return exit_status(
        [f"{job[0][0]}: {own['status']}" for job, own in reports.items() if own["exit_status"]]
    )


if __name__ == "__main__":
    sys.exit(main())
