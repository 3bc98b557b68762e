"""The line or plane through a problem's variables on which its fields are drawn."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes

from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import Arc
from pdebench.problems.problem import Problem


@dataclass(frozen=True)
class Section:
    """The first two variables run over their range; any others keep their value in `anchor`."""

    problem: Problem
    anchor: np.ndarray

    @staticmethod
    def through_middle(problem: Problem) -> Section:
        """At the final time. If the middle plane misses the domain, the nearest that does not."""
        lower, upper = problem.bounds()
        section = Section(problem, (lower + upper) / 2)
        if problem.time:
            section = section.at_time(problem.time[1])
        if len(problem.coordinates) > 2 and (problem.locate(section.grid(24)) < 0).all():
            inside = problem.layout.interior(0, 64, fixed_draw).points
            offsets = (inside - section.anchor[: inside.shape[1]]) / (upper - lower)[: inside.shape[1]]
            section.anchor[: inside.shape[1]] = inside[np.linalg.norm(offsets[:, 2:], axis=1).argmin()]
        return section

    def at_time(self, time: float) -> Section:
        return replace(self, anchor=np.append(self.anchor[:-1], time))

    @property
    def caption(self) -> str:
        fixed = zip(self.problem.variables[2:], self.anchor[2:], strict=True)
        return ", ".join(f"{name} = {value:.4g}" for name, value in fixed)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        lower, upper = self.problem.bounds()
        return lower[0], upper[0], lower[1], upper[1]

    def line(self, count: int) -> np.ndarray:
        points = np.tile(self.anchor, (count, 1))
        lower, upper = self.problem.bounds()
        points[:, 0] = np.linspace(lower[0], upper[0], count)
        return points

    def grid(self, side: int) -> np.ndarray:
        """The centres of `side` by `side` pixels, row by row from the bottom."""
        (left, right, bottom, top), shares = self.extent, (np.arange(side) + 0.5) / side
        points = np.tile(self.anchor, (side * side, 1))
        points[:, 0] = np.tile(left + shares * (right - left), side)
        points[:, 1] = np.repeat(bottom + shares * (top - bottom), side)
        return points


def frame(axes: Axes, problem: Problem, margin: float = 0.0) -> None:
    """Label and bound a panel by the first two variables, true to scale unless the domain is slender."""
    lower, upper = (bound[:2] for bound in problem.bounds())
    extent = upper - lower
    lower, upper = lower - margin * extent, upper + margin * extent
    to_scale = len(problem.coordinates) > 1 and extent.max() < 5 * extent.min()
    axes.set(xlabel=problem.variables[0], ylabel=problem.variables[1], aspect="equal" if to_scale else "auto")
    axes.set(xlim=(lower[0], upper[0]), ylim=(lower[1], upper[1]))
    axes.locator_params(nbins=5)


def draw_outlines(axes: Axes, problem: Problem) -> None:
    """The boundary and the interfaces of a plane domain."""
    surfaces = problem.layout.partition.surfaces
    arcs = [
        f.piece for (a, b), surface in surfaces.items() if a > b for f in surface if isinstance(f.piece, Arc)
    ]
    if arcs:
        gap = np.full((1, 2), np.nan)
        axes.plot(
            *np.vstack([rows for arc in arcs for rows in (arc.nodes, gap)]).T, color="0.15", linewidth=0.6
        )
