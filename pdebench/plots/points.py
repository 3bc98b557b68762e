"""Named sets of points in a problem's variables: on a line, in a plane or in space."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pdebench.plots.canvas import canvas, colour, legend
from pdebench.plots.section import draw_outlines, frame
from pdebench.problems.problem import Problem

_MOST_DRAWN = 4000  # of one set


@contextmanager
def scatter(
    path: Path, title: str, problem: Problem, sets: Mapping[str, np.ndarray], shown: int
) -> Iterator[Any]:
    """The panel, showing the first `shown` variables (1 to 3). In 1-D, set k lies on the line at height k."""
    filling = {part.name for part in problem.parts if part.kind == "interior"}
    stated = {
        part.name: "; ".join(dict.fromkeys(condition.text for condition in part.conditions))
        for part in problem.parts
        if part.kind in ("boundary", "point")
    }
    with canvas(path, problem.source.label, 1, 1, (5.2, 5.2 if shown > 1 else 2.6), right=2.4) as page:
        axes: Any = page.panel(title, projection="3d" if shown == 3 else None)
        entries = []
        for index, (name, points) in enumerate(sets.items()):
            columns = list(points[:: 1 + len(points) // _MOST_DRAWN, :shown].T)
            if shown == 1:
                columns.append(np.full(len(columns[0]), index))
            size = 6 if len(points) < 10 else 2 if name in filling else 3
            dots = axes.plot(*columns, "o", color=colour(index), markersize=size, markeredgewidth=0)[0]
            dots.set_alpha(0.6 if name in filling else 1)
            entries.append((dots, f"{name}: {stated[name]}" if stated.get(name) else name))
        legend(axes, entries, beside=True)
        for handle in axes.get_legend().legend_handles if entries else ():
            handle.set_markersize(6)
        if shown == 1:
            axes.set(xlabel=problem.variables[0], yticks=[], ylim=(-1, len(sets)))
        elif shown == 2:
            draw_outlines(axes, problem)
            frame(axes, problem, margin=0.08)
        else:
            _frame_in_space(axes, problem)
        yield axes


def _frame_in_space(axes: Any, problem: Problem) -> None:
    lower, upper = (bound[:3] for bound in problem.bounds())
    for axis, name, low, high in zip("xyz", problem.variables, lower, upper, strict=False):
        axes.set(**{f"{axis}label": name, f"{axis}lim": (low, high)})
    extent = upper - lower if len(problem.coordinates) > 2 else np.ones(3)
    axes.set_box_aspect(np.maximum(extent / extent.max(), 0.2), zoom=0.88)
    axes.locator_params(nbins=4)


def plot_training_points(path: Path, problem: Problem, sets: Mapping[str, np.ndarray]) -> Path:
    sets = {name: np.asarray(points) for name, points in sets.items()}
    title = f"{sum(map(len, sets.values()))} training points"
    with scatter(path, title, problem, sets, min(len(problem.variables), 3)):
        return path
