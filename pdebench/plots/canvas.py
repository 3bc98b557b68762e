"""Figures as grids of panels, drawn without pyplot and its global state."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from pdebench.files import replacing

_STYLE: dict[Any, Any] = {
    # Users' names and descriptions are text, whatever dollars and backslashes they hold.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.limits": (-3, 5),
    "axes.titley": 1.04,  # a fixed place saves measuring every tick label
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.fontsize": 8,
    "savefig.bbox": "standard",
}
# Margins in inches: an automatic layout would take longer than all the drawing.
_LEFT, _BOTTOM, _TOP, _HEADING = 0.85, 0.55, 0.4, 0.3
_LEGEND_ENTRIES = 14
_WARNING = ContextVar("warning", default="")


class Canvas:
    def __init__(self, figure: Figure, boxes: list[tuple[float, float, float, float]]):
        self._figure, self._boxes = figure, iter(boxes)

    def panel(self, title: str = "", x: str = "", y: str = "", **options: Any) -> Axes:
        """The next panel, row by row."""
        axes = self._figure.add_axes(next(self._boxes), **options)
        axes.set(title=shortened(title, 56), xlabel=shortened(x, 50), ylabel=shortened(y, 44))
        return axes


@contextmanager
def stamped(warning: str) -> Iterator[None]:
    """Every figure that is drawn meanwhile carries it, since a picture travels without its run."""
    with _WARNING.set(warning):
        yield


@contextmanager
def canvas(
    path: Path,
    heading: str,
    panels: int,
    columns: int,
    size: tuple[float, float] = (3.6, 3.0),
    right: float = 0.25,
) -> Iterator[Canvas]:
    """Panels of `size` inches with `right` inches beside each, saved to `path` on leaving."""
    columns = min(columns, panels)
    rows = -(-panels // columns)
    across, down = _LEFT + size[0] + right, _BOTTOM + size[1] + _TOP
    width, height = columns * across, rows * down + _HEADING
    corners = [
        (_LEFT + i % columns * across, _BOTTOM + (rows - 1 - i // columns) * down) for i in range(panels)
    ]
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height))
        figure.text(
            0.5, 1 - 0.1 / height, shortened(heading, int(11 * width)), ha="center", va="top", size=11
        )
        if warning := _WARNING.get():
            figure.text(0.1 / width, 1 - 0.1 / height, warning, va="top", size=11, color="C3", weight="bold")
        yield Canvas(figure, [(x / width, y / height, size[0] / width, size[1] / height) for x, y in corners])
        with replacing(path) as draft:
            figure.savefig(draft, dpi=100, pil_kwargs={"compress_level": 3})


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since the end of a path is what tells it from others."""
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width // 3]}…{text[width // 3 - width + 1 :]}"


def colour(index: int) -> str:
    return f"C{index % 10}"


def dashes(index: int) -> str:
    """Tells lines apart once the colours repeat."""
    return ("-", "--", ":", "-.")[index // 10 % 4]


def numbers(values: Sequence[Any]) -> np.ndarray:
    """Whatever is missing or not finite becomes nan, which is not drawn."""
    array = np.array([value if isinstance(value, int | float) else np.nan for value in values], float)
    return np.where(abs(array) < 1e200, array, np.nan)


def positive(values: Sequence[Any]) -> np.ndarray:
    array = numbers(values)
    return np.where(array > 0, array, np.nan)


def logarithmic(axes: Axes, which: str = "y") -> None:
    """Call after plotting. A panel with nothing positive in it stays linear."""
    axis: Axis = getattr(axes, f"{which}axis")
    low, high = axis.get_data_interval()
    if not 0 < low <= high < np.inf:
        return
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low / 2, high * 2)})
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 20 * low else (1,), numticks=9))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0e}"))
    axis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.25)


def legend(axes: Axes, entries: Sequence[tuple[Any, str]], beside: bool = False) -> None:
    """`beside` needs a canvas with 2.4 inches at the right of each panel."""
    if not entries:
        return
    shown = entries[:_LEGEND_ENTRIES]
    labels = [textwrap.fill(shortened(label, 90), 32) for _, label in shown]
    title = f"{len(shown)} of {len(entries)}" if len(shown) < len(entries) else None
    place: dict[str, Any] = (
        {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "frameon": False} if beside else {}
    )
    box = axes.legend([handle for handle, _ in shown], ["x"] * len(shown), title=title, **place)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(label)  # given directly, a label that starts with _ may be left out
