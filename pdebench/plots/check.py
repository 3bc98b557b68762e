"""The picture for `pdebench check`: regions, boundary parts, interfaces and normals."""

from pathlib import Path
from typing import Any

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.shape import unit_vectors
from pdebench.plots.canvas import colour
from pdebench.plots.points import scatter
from pdebench.problems.problem import Problem

_ARROWS = 64  # over all parts


def plot_problem(problem: Problem, path: Path) -> list[Path]:
    dimension = len(problem.coordinates)
    shown = min(dimension if dimension > 1 else len(problem.variables), 3)
    # In the picture of a plane or solid domain, the initial points would only hide the interior ones.
    parts = [part for part in problem.parts if part.kind != "initial" or dimension == 1]
    clouds = {
        part.name: part.sample(2000 if part.kind == "interior" and shown < 3 else 600, fixed_draw)
        for part in parts
    }
    title = "regions, parts and normals" + (f" (3 of {dimension} coordinates)" if dimension > 3 else "")
    with scatter(path, title, problem, {name: cloud.points for name, cloud in clouds.items()}, shown) as axes:
        with_normals = [part for part in parts if clouds[part.name].normals.any()]
        for part in with_normals:
            cloud = part.sample(max(_ARROWS // len(with_normals), 6), fixed_draw)
            _normals(axes, problem, cloud, shown, parts.index(part))
    return [path]


def _normals(axes: Any, problem: Problem, cloud: Cloud, shown: int, index: int) -> None:
    lower, upper = problem.bounds()
    extent = upper - lower
    if len(problem.coordinates) > 1 and extent[:shown].max() < 5 * extent[:shown].min():
        extent = np.full_like(extent, extent[:shown].max())
    normals = np.pad(cloud.normals, ((0, 0), (0, len(extent) - cloud.normals.shape[1])))
    # Square to the surface as it is drawn, also where the axes are stretched.
    tails, arrows = cloud.points[:, :shown], (0.06 * extent * unit_vectors(normals * extent))[:, :shown]
    if shown == 3:
        axes.quiver(*tails.T, *(2 * arrows.T), color=colour(index), linewidth=1)
        return
    if shown == 1:
        tails, arrows = np.c_[tails, np.full(len(tails), index)], np.c_[arrows, np.zeros(len(tails))]
        axes.set_xlim(lower[0] - 0.1 * extent[0], upper[0] + 0.1 * extent[0])
    axes.quiver(*tails.T, *arrows.T, color=colour(index), angles="xy", scale_units="xy", scale=1, width=0.004)
