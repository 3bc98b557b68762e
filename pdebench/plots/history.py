"""How one run's loss, error estimate and value went."""

from pathlib import Path
from typing import Any

import numpy as np

from pdebench.plots.canvas import canvas, colour, legend, logarithmic, numbers, positive

Row = dict[str, Any]


def column(history: list[Row], name: str) -> list[Any]:
    return [row.get(name) for row in history]


def reference_value(result: Row) -> float | None:
    reference = result.get("reference")
    return reference.get("value") if isinstance(reference, dict) else reference


def plot_convergence(path: Path, history: list[Row], result: Row) -> Path:
    iterations = numbers(column(history, "iteration"))
    curves = {
        "loss": positive(column(history, "loss")),
        "estimated error": positive(column(history, "estimated_error")),
        "u(0, start)": numbers(column(history, "value")),
    }
    curves = {name: values for name, values in curves.items() if name == "loss" or np.isfinite(values).any()}
    with canvas(path, str(result.get("problem", "")), len(curves), 3) as page:
        for name, values in curves.items():
            axes, known = page.panel(name, "iteration"), np.isfinite(values)
            axes.plot(iterations[known], values[known], marker="." if known.sum() < 40 else "", linewidth=1.2)
            axes.locator_params("x", integer=True, nbins=6)
            if name == "estimated error" and result.get("relative_l2"):
                end = axes.plot(iterations[-1], result["relative_l2"], "*", color=colour(3), markersize=9)[0]
                legend(axes, [(end, "true relative L2 error")])
            if name != "u(0, start)":
                logarithmic(axes)
            elif (reference := reference_value(result)) is not None:
                legend(axes, [(axes.axhline(reference, color="k", linestyle="--", linewidth=1), "reference")])
    return path
