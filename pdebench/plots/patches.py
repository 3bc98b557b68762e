"""The patches of a steady solution: their degrees, and their shares of the estimated error."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from pdebench.bases.piecewise import PiecewiseModel
from pdebench.plots.canvas import canvas
from pdebench.plots.fields import heading
from pdebench.plots.section import frame
from pdebench.problems.problem import Problem

_DECADES = 4  # of the shares that are told apart


def plot_patches(path: Path, problem: Problem, model: PiecewiseModel, errors: np.ndarray) -> Path:
    logs = np.log10(errors + 1e-300)
    panels = {
        f"degree of each of {len(errors):,} patches": model.degrees,
        "log₁₀ of its share of the estimated error": np.maximum(logs, logs.max() - _DECADES),
    }
    with canvas(path, heading(problem), 2, 2, (5.0, 4.4), right=0.9) as page:
        for title, values in panels.items():
            axes = page.panel(title, problem.variables[0])
            if len(problem.variables) == 1:
                left, right = model.outlines.reshape(-1, 2).T
                axes.hlines(values, left, right, linewidth=3)
            else:
                _fill(axes, problem, model, values)
    return path


def _fill(axes: Axes, problem: Problem, model: PiecewiseModel, values: np.ndarray) -> None:
    outlines = np.split(model.outlines, model.outline_counts.cumsum()[:-1])
    patches = PolyCollection(outlines, array=values, edgecolors="black", linewidths=0.2)
    axes.add_collection(patches, autolim=False)
    frame(axes, problem, margin=0.02)
    axes.figure.colorbar(patches, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
