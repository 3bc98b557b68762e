"""The narrow features of formulas, such as a pulse or a steep step, which points spread evenly would miss."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pdebench.formulas.intervals import Bounds, Interval
from pdebench.formulas.subdivision import Atlas, Cells, Verdict, subdivided
from pdebench.formulas.switches import triggers
from pdebench.formulas.symbolic import Expr, evaluate_columns, walk

ACROSS = 8  # a patch that is as wide as this many of a feature's cells has points in it
_NEGLIGIBLE = 1e-14
_GRADED = 12.0  # a cell within this many of its widths from a singular place was divided for that alone
_ORDINARY = 1 / 64  # of the unit cube: nothing wider is hidden
_LADDER = _ORDINARY * 0.5 ** np.arange(36)[::-1]
_POINT = 1e-10
_UNBOUNDED = 2.0  # the growth, over two decades towards a pole, of what is infinite there
_SMOOTH_BITS = np.uint64(2**32 - 1)  # of a cell's causes; the others are switches


class _Abruptness:
    """Judges cells. A cause counts only as far as it shows in one of the formulas."""

    def __init__(self, roots: list[Expr], symbols: list[Expr]) -> None:
        self._roots, self._symbols, self._triggers = roots, symbols, triggers(roots)
        self._gaps = {own.gap for own in self._triggers.values()}
        self._bits = {
            node: np.uint64(1 << index % 32 + 32 * (own.kind == "switch"))
            for index, (node, own) in enumerate(self._triggers.items())
        }
        self._nodes, self._sizes = walk(roots), np.zeros(len(roots))

    def __call__(self, boxes: dict[Expr, Interval], reach: np.ndarray, shares: np.ndarray) -> Verdict:
        bounds, none = Bounds(boxes, self._gaps), np.zeros(len(shares), np.uint64)
        own, singular = {}, none
        for node, trigger in self._triggers.items():
            if np.any(is_abrupt := trigger.is_abrupt(gap := bounds(trigger.gap))):
                own[node] = self._bits[node] * is_abrupt
                singular = singular | self._bits[node] * trigger.is_singular(gap)
        causes, axes = self._shown(own, bounds, shares) | none, np.zeros(reach.shape[:2], bool)
        for node, bits in own.items():
            if (acts := (bits & causes) > 0).any():
                changes = sum(
                    np.nan_to_num(slope, nan=1e150).clip(max=1e150)[..., None]
                    * reach[..., self._symbols.index(axis)]
                    for axis, slope in bounds.steepness(self._triggers[node].gap).items()
                )
                axes |= acts[:, None] & (changes > 0.25 * np.max(changes, axis=1, keepdims=True))
        return Verdict(causes, singular, axes)

    def _shown(self, own: dict[Expr, Any], bounds: Bounds, shares: np.ndarray) -> Any:
        causes: dict[Expr, Any] = {}
        for node in self._nodes if own else ():
            inherited = [
                causes[argument] * _passes(node, place, bounds)
                for place, argument in enumerate(node.arguments)
                if argument in causes
            ]
            if inherited or node in own:
                bits = np.bitwise_or.reduce(np.broadcast_arrays(*inherited, own.get(node, np.uint64(0))))
                causes[node] = bits * (bounds(node).width > 0)
        shown = np.uint64(0)
        for index, root in enumerate(self._roots):
            if root in causes:
                least = np.nan_to_num(bounds(root).least, posinf=0)
                self._sizes[index] = max(self._sizes[index], np.sum(least * shares))
                shown = shown | causes[root] * (bounds(root).width > _NEGLIGIBLE * self._sizes[index])
        return shown


def _passes(node: Expr, place: int, bounds: Bounds) -> Any:
    """Whether what varies in this argument shows in the node."""
    if node.operation in ("add", "subtract"):
        return bounds(node.arguments[place]).width > _NEGLIGIBLE * bounds(node.arguments[1 - place]).least
    if node.operation == "where" and place:
        test = bounds(node.arguments[0])
        return test.most > 0 if place == 1 else test.least == 0
    return True


class Features(NamedTuple):
    """Each cell has a point of its own, and `scales` [cells, dimension] on which the formulas vary there."""

    cells: Cells
    places: np.ndarray
    scales: np.ndarray
    singular: Cells  # tiny ones round the places where a formula jumps, kinks or is infinite

    @property
    def shares(self) -> np.ndarray:
        return self.cells.copies * self.cells.widths.prod(axis=1)


def abrupt_cells(roots: list[Expr], atlas: Atlas) -> Cells:
    """Round a singular place that shows in the formulas, they are as narrow as cells get."""
    return subdivided(atlas, _Abruptness(roots, atlas.symbols))


def singular_cells(cells: Cells) -> Cells:
    return cells[(cells.singular > 0) & (cells.widths.min(axis=1) < _POINT)]


def find_features(roots: list[Expr], atlas: Atlas) -> Features:
    """A lone jump or an infinity is none: it has no width, and shows from afar. Two close jumps are one."""
    cells = abrupt_cells(roots, atlas)
    places = cells.centers + cells.widths * (np.random.default_rng(0).random(cells.widths.shape) - 0.5)
    scales = np.where(cells.widths < 0.9 * atlas.first_width, cells.widths, np.inf)
    is_kept = np.ones(len(cells), bool)
    if len(cells):
        states = _States(roots, atlas)
        graded, is_bounded = _graded(cells, states)
        is_kept[graded] = False
        graded = graded[is_bounded]
        hidden = graded[states.stands_out(cells.cubes[graded], places[graded], np.isfinite(scales[graded]))]
        runs = states.runs(cells.cubes[hidden], places[hidden])
        # On a surface that is a switch's own, rounding makes the side flicker.
        is_kept[hidden] = (
            runs > np.maximum(_POINT, np.where(np.isfinite(scales[hidden]), cells.widths[hidden] / 8, 0))
        ).all(axis=1)
        scales[hidden] = np.where(np.isfinite(scales[hidden]), runs / ACROSS, np.inf)
    return Features(cells[is_kept], places[is_kept], scales[is_kept], singular_cells(cells))


def narrowed(stops: list[float], places: np.ndarray, widths: np.ndarray) -> list[float]:
    """With more stops, until no gap is too wide for the features of these `widths` in it."""
    while len(places):
        after = np.searchsorted(stops, places).clip(1, len(stops) - 1)
        is_lost = np.diff(stops)[after - 1] > 1.01 * ACROSS * widths
        places, widths, after = places[is_lost], widths[is_lost], after[is_lost]
        if is_lost.any():
            own = widths.argmax()
            reach, (left, right) = ACROSS * widths[own] / 3, stops[after[own] - 1 : after[own] + 1]
            around = [
                stop for stop in places[own] + [-reach, reach] if left + reach / 2 < stop < right - reach / 2
            ]
            stops = sorted([*stops, *(around or [(left + right) / 2])])
    return stops


class _States:
    """The formulas' values, and the sides of all their switches."""

    def __init__(self, roots: list[Expr], atlas: Atlas) -> None:
        self._roots, self._atlas = roots, atlas
        self._sides = [
            node if node.operation == "floor" else own.gap
            for node, own in triggers(roots).items()
            if own.kind == "switch"
        ]
        self._is_floor = np.array([side.operation == "floor" for side in self._sides], bool)

    def at(self, cubes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At [..., cells, dimension]. A place beyond the cube has no value and is on no side."""
        flat, atlas = places.reshape(-1, places.shape[-1]), self._atlas
        known = atlas.values(np.resize(cubes, len(flat)), flat.clip(0, 1))
        columns = evaluate_columns(
            [*self._roots, *self._sides], dict(zip(atlas.symbols, known.T, strict=True)), len(flat)
        )
        columns[((flat < 0) | (flat > 1)).any(axis=1)] = np.nan
        values, sides = np.split(
            columns.reshape(*places.shape[:-1], columns.shape[1]), [len(self._roots)], axis=-1
        )
        return values, np.where(self._is_floor, sides, np.heaviside(sides, 0))

    def stands_out(self, cubes: np.ndarray, places: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """From all the neighbours at an ordinary distance along these [cells, dimension] axes."""
        steps = np.eye(places.shape[1])[:, None] * np.where(axes, _ORDINARY, 2)
        (values, sides), (around, beside) = (
            self.at(cubes, places + own) for own in (0, np.r_[steps, -steps])
        )
        with np.errstate(all="ignore"):
            low, high = np.fmin.reduce(around), np.fmax.reduce(around)
            exceeds = np.maximum(low - values, values - high) > high - low + _NEGLIGIBLE * np.abs(values)
        return exceeds.any(axis=1) | (beside != sides).any(axis=2).all(axis=0)

    def runs(self, cubes: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Along each axis, between one and two times the length over which the state stays much the same."""
        places, runs = places.copy(), np.zeros(places.shape)
        for axis in [*range(places.shape[1])] * 2:  # the first round moves a place on a rim to the middle
            steps = np.multiply.outer(np.outer([1, -1], _LADDER), np.eye(places.shape[1])[axis])
            (values, sides), (around, beside) = (
                self.at(cubes, places + own) for own in (0, steps[:, :, None])
            )
            with np.errstate(all="ignore"):
                changes, is_alike = np.abs(around - values), (beside == sides).all(axis=3)
                peak = np.fmax.reduce(changes, axis=(0, 1))
                height = np.fmin.reduce(changes[:, -1]) + _NEGLIGIBLE * np.abs(values)  # over the background
                whole, tail = (
                    _reach(is_alike & ~(changes > size / 2).any(axis=3)) for size in (peak, height)
                )
            # A tail has a scale of its own. The foot of a ramp has only its distance from the kink.
            ahead, behind = np.where(8 * tail.sum(axis=0) < _reach(is_alike).min(axis=0), tail, whole)
            places[:, axis] += (ahead - behind) / 2
            runs[:, axis] = np.maximum(2 * (ahead + behind), _LADDER[0])
        return runs


def _reach(holds: np.ndarray) -> np.ndarray:
    """From [directions, rungs, cells], the last rung of the ladder up to which it holds."""
    return np.append(0, _LADDER)[np.logical_and.accumulate(holds, axis=1).sum(axis=1)]


def _graded(cells: Cells, states: _States) -> tuple[np.ndarray, np.ndarray]:
    """The cells that were divided only for switches and poles, and whether the formulas are bounded there."""
    cells = replace(cells, causes=cells.causes & _SMOOTH_BITS, singular=cells.singular & _SMOOTH_BITS)
    ends, causes = cells[cells.singular > 0], cells.causes.copy()
    offsets = np.multiply.outer([3, 300], ends.widths * (ends.widths < _POINT))
    near, far = np.abs(states.at(ends.cubes, ends.centers + offsets * np.sign(0.5 - ends.centers))[0])
    is_infinite, is_bounded = (near > _UNBOUNDED * far).any(axis=1), np.ones(len(cells), bool)
    for bits in np.unique(ends.singular):
        own, rows = np.flatnonzero(ends.singular == bits), np.flatnonzero(cells.causes & bits)
        # The cells of a front were thinned at random, and it has to be singular all along.
        causes[rows[~cells.is_whole[rows]]] &= ~bits
        is_bounded[rows[~cells.is_whole[rows]]] &= not is_infinite[own].any()
        own, rows = own[:: 1 + len(own) // 256], rows[cells.is_whole[rows]]
        gaps = np.abs(cells.centers[rows, None] - ends.centers[own]) - ends.widths[own]
        is_near = (gaps < _GRADED * cells.widths[rows, None]).all(axis=2) & (
            cells.cubes[rows, None] == ends.cubes[own]
        )
        causes[rows[is_near.any(axis=1)]] &= ~bits
        is_bounded[rows[(is_near & is_infinite[own]).any(axis=1)]] = False
    graded = np.flatnonzero(causes == 0)
    return graded, is_bounded[graded]
