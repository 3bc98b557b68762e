"""The computed solution beside the exact one, or beside its residual: curves, maps, snapshots and arrows."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pdebench.plots.canvas import canvas, colour, legend, logarithmic, positive
from pdebench.plots.section import Section, draw_outlines, frame
from pdebench.problems.problem import Problem

_PIXELS = 160
_COARSE_PIXELS = 96  # for residuals and snapshots, which cost several times as much
_CURVE_POINTS = 2001
_MOST_UNKNOWNS = 8
_COLOUR_BAR = 1.0  # inches


def plot_fields(folder: Path, solution: Any) -> list[Path]:
    problem: Problem = solution.problem
    section, paths = Section.through_middle(problem), [folder / "solution.png"]
    (_curves if len(problem.variables) == 1 else _maps)(paths[-1], solution, section)
    if problem.time:
        paths.append(folder / "snapshots.png")
        (_curves_in_time if len(problem.coordinates) == 1 else _maps_in_time)(paths[-1], solution, section)
    if pair := _vector_components(problem):
        paths.append(folder / "vectors.png")
        _arrows(paths[-1], solution, section, pair)
    return paths


def heading(problem: Problem, detail: str = "") -> str:
    return f"{problem.source.label} ({detail})" if detail else problem.source.label


def _residual(solution: Any, points: np.ndarray) -> np.ndarray:
    inside, sizes = solution.problem.locate(points) >= 0, np.full(len(points), np.nan)
    sizes[inside] = solution.residual(points[inside])
    return sizes


def _curves(path: Path, solution: Any, section: Section) -> None:
    problem, points = section.problem, section.line(_CURVE_POINTS)
    names, x, along = problem.unknowns[:_MOST_UNKNOWNS], problem.variables[0], points[:, 0]
    computed = solution.evaluate(points)
    exact = problem.exact(points) if problem.has_exact else None
    panels = len(names) + 1 if exact is None else 2 * len(names)
    with canvas(path, heading(problem), panels, 2) as page:
        for index, name in enumerate(names):
            axes = page.panel(name, x)
            lines = axes.plot(along, computed[:, index])
            if exact is not None:
                lines += axes.plot(along, exact[:, index], "k--", linewidth=1)
                legend(axes, list(zip(lines, ("computed", "exact"), strict=True)))
                page.panel(f"computed {name} − exact", x).plot(along, (computed - exact)[:, index], colour(3))
        if exact is None:
            axes = page.panel("size of the residual", x)
            axes.plot(along, positive(_residual(solution, points).tolist()), colour(3), linewidth=0.8)
            logarithmic(axes)


def _curves_in_time(path: Path, solution: Any, section: Section) -> None:
    problem = section.problem
    assert problem.time is not None
    times, names = np.linspace(*problem.time, 5), problem.unknowns[:_MOST_UNKNOWNS]
    points = np.vstack([section.at_time(time).line(_CURVE_POINTS // 2) for time in times])
    computed = np.split(solution.evaluate(points), len(times))
    along = points[: len(computed[0]), 0]
    with canvas(path, heading(problem), len(names), 1, size=(4.4, 3.0), right=2.4) as page:
        for index, name in enumerate(names):
            axes = page.panel(name, problem.variables[0])
            lines = [axes.plot(along, values[:, index])[0] for values in computed]
            entries = [(line, f"t = {time:.4g}") for line, time in zip(lines, times, strict=True)]
            if problem.has_exact:
                exact = problem.exact(points)[:, index].reshape(len(times), -1)
                entries.append((axes.plot(along, exact.T, "k:", linewidth=1)[0], "exact"))
            legend(axes, entries, beside=True)


def _span(*fields: np.ndarray) -> tuple[float, float]:
    finite = np.concatenate([field[abs(field) < 1e200] for field in fields])
    return (finite.min(), finite.max()) if len(finite) else (0, 1)


def _map(
    axes: Axes, section: Section, values: np.ndarray, span: tuple[float, float], colours: str = "viridis"
) -> None:
    pixels = np.clip(values, *span).reshape(round(len(values) ** 0.5), -1)
    image = axes.imshow(pixels, colours, origin="lower", extent=section.extent, interpolation="nearest")
    image.set_clim(*span)
    draw_outlines(axes, section.problem)
    frame(axes, section.problem)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)))
    bar.ax.yaxis.set_offset_position("left")


def _maps(path: Path, solution: Any, section: Section) -> None:
    problem, points = section.problem, section.grid(_PIXELS)
    names, computed = problem.unknowns[:_MOST_UNKNOWNS], solution.evaluate(points)
    exact = problem.exact(points) if problem.has_exact else None
    panels = len(names) + 1 if exact is None else 3 * len(names)
    columns = 2 if panels == 4 else 3
    with canvas(path, heading(problem, section.caption), panels, columns, (3, 3), _COLOUR_BAR) as page:
        for index, name in enumerate(names):
            if exact is None:
                _map(page.panel(f"computed {name}"), section, computed[:, index], _span(computed[:, index]))
                continue
            span, error = _span(computed[:, index], exact[:, index]), (computed - exact)[:, index]
            largest = _span(abs(error))[1]
            _map(page.panel(f"exact {name}"), section, exact[:, index], span)
            _map(page.panel(f"computed {name}"), section, computed[:, index], span)
            _map(page.panel("computed − exact"), section, error, (-largest, largest), "RdBu_r")
        if exact is None:
            digits = np.log10(_residual(solution, section.grid(_COARSE_PIXELS)))
            low, high = _span(digits)
            _map(
                page.panel("log10 of the residual's size"),
                section,
                digits,
                (max(low, high - 6), high),
                "magma",
            )


def _maps_in_time(path: Path, solution: Any, section: Section) -> None:
    problem = section.problem
    assert problem.time is not None
    sections = [section.at_time(time) for time in np.linspace(*problem.time, 4)]
    points = np.vstack([instant.grid(_COARSE_PIXELS) for instant in sections])
    names, computed = problem.unknowns[:_MOST_UNKNOWNS], solution.evaluate(points)
    with canvas(path, heading(problem), 4 * len(names), 4, (2.4, 2.4), _COLOUR_BAR) as page:
        for name, column in zip(names, computed.T, strict=False):
            for instant, values in zip(sections, np.split(column, len(sections)), strict=True):
                _map(page.panel(f"{name} at {instant.caption}"), instant, values, _span(column))


def _vector_components(problem: Problem) -> tuple[str, str] | None:
    """Two unknowns named like a vector's first components: u and v, ux and uy, or E1 and E2."""
    if len(problem.coordinates) < 2:
        return None
    for first in problem.unknowns:
        for ending, following in (("u", "v"), ("U", "V"), problem.coordinates[:2], ("1", "2")):
            second = re.sub(f"{re.escape(ending)}$", following, first)
            if second != first and second in problem.unknowns:
                return first, second
    return None


def _arrows(path: Path, solution: Any, section: Section, pair: tuple[str, str]) -> None:
    columns = [section.problem.unknowns.index(name) for name in pair]
    sizes = np.hypot(*solution.evaluate(section.grid(_COARSE_PIXELS))[:, columns].T)
    tails = section.grid(20)
    arrows = solution.evaluate(tails)[:, columns]
    shown = np.isfinite(arrows).all(axis=1)
    with canvas(path, heading(section.problem, section.caption), 1, 1, (5, 4.4), _COLOUR_BAR + 0.2) as page:
        axes = page.panel(f"the vector ({', '.join(pair)}) and its length")
        _map(axes, section, sizes, _span(sizes))
        if arrows[shown].any():
            axes.quiver(*tails[shown, :2].T, *arrows[shown].T, color="white", angles="xy", pivot="middle")
