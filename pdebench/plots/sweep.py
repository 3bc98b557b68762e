"""Plots that compare runs, with a panel for each problem.

A run is a dict: `problem`, `label` (the settings that vary, seed apart), `settings` (the same, by key),
`result` and `history`.
"""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pdebench.plots.canvas import canvas, colour, dashes, legend, logarithmic, numbers, positive, shortened
from pdebench.plots.history import column, reference_value

Run = dict[str, Any]
Groups = dict[str, list[Run]]
_MOST_PANELS = 24


def plot_sweep(folder: Path, runs: list[Run]) -> list[Path]:
    """Draw the comparisons that these runs allow, and return the files written."""
    labels = list(dict.fromkeys(run["label"] for run in runs))
    with_value = [run for run in runs if run["result"].get("value") is not None]
    pages: list[tuple[str, str, Callable[[Axes, Groups, list[str]], None], list[Run]]] = [
        ("loss", "Loss of every run", _losses, [run for run in runs if run["history"]]),
        ("errors", "Error by setting: each seed, and the median", _errors, runs),
        ("value_history", "u(0, start): mean and deviation over seeds", _value_history, with_value),
        (
            "value",
            "u(0, start) against the swept setting",
            _value_against_setting,
            _with_swept_number(with_value),
        ),
    ]
    paths = []
    for name, heading, draw, chosen in pages:
        problems = list(_grouped(chosen, "problem").items())[:_MOST_PANELS]
        if problems:
            paths.append(folder / f"{name}.png")
            size = (4.0, min(max(3.0, 0.3 * len(labels)), 12) if draw is _errors else 3.0)
            with canvas(paths[-1], heading, len(problems), 2, size, right=2.4) as page:
                for problem, members in problems:
                    draw(page.panel(problem), _grouped(members, "label"), labels)
    return paths


def _grouped(runs: list[Run], key: str) -> Groups:
    groups: Groups = {}
    for run in runs:
        groups.setdefault(str(run[key]), []).append(run)
    return groups


def _style(label: str, labels: list[str]) -> dict[str, Any]:
    """The same for a setting in every panel."""
    return {"color": colour(labels.index(label)), "linestyle": dashes(labels.index(label)), "linewidth": 1.1}


def _curve(run: Run, name: str) -> tuple[np.ndarray, np.ndarray]:
    iterations, values = (numbers(column(run["history"], key)) for key in ("iteration", name))
    return iterations[np.isfinite(values)], values[np.isfinite(values)]


def _losses(axes: Axes, groups: Groups, labels: list[str]) -> None:
    entries, lasts = [], []
    for label, runs in groups.items():
        for run in runs:
            iterations, losses = _curve(run, "loss")
            marker = "." if len(losses) < 20 else ""
            line = axes.plot(iterations, positive(losses.tolist()), marker=marker, **_style(label, labels))[0]
            lasts.append(iterations.max(initial=1))
        entries.append((line, label or "defaults"))
    axes.set(xlabel="iteration", ylabel="loss")
    logarithmic(axes)
    if max(lasts) > 30 * min(lasts):  # or a second-order method's curve would be a vertical line
        axes.set_xscale("symlog", linthresh=1)
        axes.set_xlim(0, 1.2 * max(lasts))
        axes.xaxis.set_major_formatter("{x:g}")
    legend(axes, entries, beside=True)


def _errors(axes: Axes, groups: Groups, labels: list[str]) -> None:
    results = [run["result"] for runs in groups.values() for run in runs]
    known = any(result.get("relative_l2") is not None for result in results)
    key, title = ("relative_l2", "relative L2 error") if known else ("estimated_error", "estimated error")
    entries = []
    for row, (label, runs) in enumerate(groups.items()):
        errors = positive([run["result"].get(key) for run in runs])
        errors, tint = errors[np.isfinite(errors)], _style(label, labels)["color"]
        axes.plot(errors, np.full(len(errors), row), "o", color=tint, alpha=0.6, markersize=5)
        if len(errors):
            axes.plot(np.median(errors), row, "|", color=tint, markersize=16, markeredgewidth=2)
        if published := runs[0]["result"].get("published", {}).get(key):
            entries = [(axes.plot(published, row, "kx")[0], "published")]
    names = [textwrap.fill(shortened(label or "defaults", 72), 36) for label in groups]
    axes.set_yticks(range(len(groups)), names, fontsize=8)
    axes.yaxis.tick_right()
    axes.set(xlabel=title, ylim=(len(groups) - 0.5, -0.5))
    logarithmic(axes, "x")
    legend(axes, entries)


def _value_history(axes: Axes, groups: Groups, labels: list[str]) -> None:
    entries: list[tuple[Any, str]] = []
    for label, runs in groups.items():
        curves = [curve for run in runs if len((curve := _curve(run, "value"))[0])]
        if curves:
            iterations = min((steps for steps, _ in curves), key=np.max)  # as far as every seed went
            values = np.array([np.interp(iterations, *curve) for curve in curves])
            mean, deviation = values.mean(axis=0), values.std(axis=0, ddof=len(curves) > 1)
            line = axes.plot(iterations, mean, **_style(label, labels))[0]
            axes.fill_between(
                iterations, mean - deviation, mean + deviation, color=line.get_color(), alpha=0.25
            )
            entries.append((line, label or "defaults"))
    references = {reference_value(runs[0]["result"]) for runs in groups.values()}
    lines = [
        axes.axhline(value, color="k", linestyle=":", linewidth=1)
        for value in references
        if value is not None
    ]
    axes.set(xlabel="iteration", ylabel="u(0, start)")
    legend(axes, entries + [(line, "reference") for line in lines[:1]], beside=True)


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except TypeError, ValueError:
        return None


def _swept_number(runs: list[Run]) -> str | None:
    """The first setting that is a number in every run, and not always the same; the problem's come first."""
    for key in sorted(runs[0].get("settings", {}), key=lambda key: not key.startswith("problem.")):
        values = {_number(run["settings"].get(key)) for run in runs}
        if len(values) > 1 and None not in values:
            return key
    return None


def _with_swept_number(runs: list[Run]) -> list[Run]:
    return [
        run for members in _grouped(runs, "problem").values() if _swept_number(members) for run in members
    ]


def _value_against_setting(axes: Axes, groups: Groups, labels: list[str]) -> None:
    runs = [run for members in groups.values() for run in members]
    key = str(_swept_number(runs))
    series: dict[str, dict[float, list[float]]] = {}
    references = {}
    for run in runs:
        others = " ".join(f"{name}={value}" for name, value in run["settings"].items() if name != key)
        position = float(run["settings"][key])
        series.setdefault(others or "computed", {}).setdefault(position, []).append(run["result"]["value"])
        if (reference := reference_value(run["result"])) is not None:
            references[position] = reference
    entries: list[tuple[Any, str]] = []
    for name, values in series.items():
        positions = sorted(values)
        deviations = [np.std(values[at], ddof=len(values[at]) > 1) for at in positions]
        means = [np.mean(values[at]) for at in positions]
        entries.append((axes.errorbar(positions, means, deviations, fmt="o-", capsize=3, markersize=4), name))
    if references:
        entries.append(
            (axes.plot(*zip(*references.items(), strict=True), "kx", markersize=8)[0], "reference")
        )
    axes.set(xlabel=shortened(key, 50), ylabel="u(0, start)")
    legend(axes, entries, beside=True)
