"""The plots of one run."""

from pathlib import Path
from typing import Any

import numpy as np

from pdebench.plots.canvas import canvas, colour
from pdebench.plots.fields import heading, plot_fields
from pdebench.plots.history import Row, plot_convergence
from pdebench.plots.patches import plot_patches
from pdebench.plots.points import plot_training_points
from pdebench.problems.problem import Problem


def plot_run(folder: Path, solution: Any, history: list[Row], figures: Row, result: Row) -> list[Path]:
    """Draw what suits the kind of problem, and return the files written."""
    paths = [plot_convergence(folder / "convergence.png", history, result)] if history else []
    problem = solution.problem
    if isinstance(problem, Problem):
        if figures.get("points"):
            paths.append(plot_training_points(folder / "points.png", problem, figures["points"]))
        if "patch_errors" in figures:
            paths.append(
                plot_patches(folder / "patches.png", problem, solution.model, figures["patch_errors"])
            )
        paths += plot_fields(folder, solution)
        if problem.data is not None:
            paths.append(_data_against_fit(folder / "data.png", solution))
    return paths


def _data_against_fit(path: Path, solution: Any) -> Path:
    problem = solution.problem
    points, measured = problem.data
    fitted = solution.evaluate(points)
    columns = np.flatnonzero(np.isfinite(measured).any(axis=0))[:8]
    with canvas(path, heading(problem), 2 * len(columns), 2) as page:
        for index in columns:
            name, data, fit = problem.unknowns[index], measured[:, index], fitted[:, index]
            axes = page.panel("data against fit", f"fitted {name}", f"measured {name}")
            axes.plot(fit, data, ".")
            axes.plot(*[[np.nanmin(data), np.nanmax(data)]] * 2, "k--", linewidth=1)
            axes = page.panel(f"measured {name} − fitted", problem.variables[-1])
            axes.plot(points[:, -1], data - fit, ".", color=colour(3))
            axes.axhline(0, color="k", linestyle="--", linewidth=1)
    return path
