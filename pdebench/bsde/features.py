"""What is narrow in the formulas: in time the audit's grid follows it, and in space the paths may miss it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pdebench.bsde.document import Document
from pdebench.errors import InputError
from pdebench.formulas.features import ACROSS, find_features, narrowed
from pdebench.formulas.interpreter import Function
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.subdivision import Atlas
from pdebench.formulas.switches import switches, triggers
from pdebench.formulas.symbolic import Expr, constant, evaluate_columns, symbol
from pdebench.formulas.syntax import Call, Tree, parse

_T = symbol("t")
_BESIDE = 2e-10  # of the span: the grid has a time on each side of a jump, and none on it
_REACH = 6.0  # standard deviations of X that are searched
_MOST_DIMENSIONS, _MOST_TRIGGERS = 1000, 24
_USUAL_POINTS = 4096


def time_stops(document: Document, span: tuple[float, float]) -> list[float]:
    """The times that a grid must hold, from the terms that depend on nothing else."""
    scope, seen = (
        SymbolicScope(document.define, (), {"t": _T, "dimension": constant(document.dimension)}),
        set(),
    )

    def terms(tree: Tree) -> Iterator[Expr]:
        try:
            yield from np.ravel(scope.value_of_tree(tree))
        except InputError:  # it holds x, u or z
            if isinstance(tree, Call):
                yield from (term for argument in tree.arguments for term in terms(argument))
            elif tree in scope.definitions and tree not in seen:
                seen.add(tree)
                yield from terms(parse(scope.definitions[str(tree)]))

    formulas = document.driver, document.drift, document.diffusion
    roots = [
        *dict.fromkeys(
            term for own in formulas if "t" in f"{own}{document.define}" for term in terms(parse(own))
        )
    ]
    if not triggers(roots):
        return []
    (first, last), beside = span, _BESIDE * (span[1] - span[0])
    stops = [first, *(at + way for at in switches(roots, _T, first, last) for way in (-beside, beside)), last]
    features = find_features(roots, Atlas.of_box([_T], np.array([first]), np.array([last])))
    return narrowed(
        stops, first + (last - first) * features.places[:, 0], (last - first) * features.scales[:, 0]
    )[1:-1]


class Hidden(NamedTuple):
    """A narrow feature of the driver or the terminal value."""

    worth: float  # about what it adds to the value
    chance: float  # that a path meets it


class _Scope(SymbolicScope):
    def _functions(self) -> dict[str, Function]:
        return super()._functions() | {"grad": (lambda _: self.variables["z"], 1, 1)}


def hidden_features(
    document: Document, span: tuple[float, float], stops: list[float], middle: np.ndarray, spread: np.ndarray
) -> list[Hidden]:
    """X is taken to be normal. Beyond three dimensions, a line through its middle is searched."""
    dimension = len(middle)
    axes = [symbol(f"({axis})") for axis in range(dimension if dimension <= 3 else 1)]
    if dimension > _MOST_DIMENSIONS:
        return []
    names: dict[str, Any] = {
        "x": np.array(
            [
                m + s * axes[k % len(axes)]
                for k, (m, s) in enumerate(zip(middle.tolist(), spread.tolist(), strict=True))
            ]
        ),
        "z": np.full(dimension, constant(1)),
        "u": constant(1),
        "dimension": constant(dimension),
    } | ({} if "index" in document.define else {"index": np.array([*map(constant, range(dimension))])})
    found = list[Hidden]()
    for formula, time, duration in (
        (document.terminal, constant(span[1]), 1),
        (document.driver, _T, span[1] - span[0]),
    ):
        with suppress(InputError):
            roots = list(np.ravel(_Scope(document.define, (), names | {"t": time}).value(formula)))
            if 0 < len(triggers(roots)) <= _MOST_TRIGGERS:
                found += _hidden(roots, axes, [span[0], *stops, span[1]], duration)
    return found


def _hidden(roots: list[Expr], axes: list[Expr], times: list[float], duration: float) -> Iterator[Hidden]:
    reach, rng = np.full(len(axes), _REACH), np.random.default_rng(0)
    atlas = Atlas.of_box([*axes, _T], np.r_[-reach, times[0]], np.r_[reach, times[-1]])
    features = find_features(roots, atlas._replace(allowance=100))
    points = atlas.values(features.cells.cubes, features.places)
    usual = np.c_[
        rng.normal(size=(_USUAL_POINTS, len(axes))), rng.uniform(times[0], times[-1], _USUAL_POINTS)
    ]
    there, elsewhere = (
        evaluate_columns(roots, dict(zip(atlas.symbols, own.T, strict=True)), len(own))[:, 0]
        for own in (points, usual)
    )
    low, high = np.nanquantile(elsewhere, [0.01, 0.99])
    excess = np.nan_to_num(np.maximum(low - there, there - high), posinf=0).clip(0)
    chances = features.shares * np.prod(
        2 * reach * np.exp(-(points[:, :-1] ** 2) / 2) / np.sqrt(2 * np.pi), axis=1
    )
    gaps = np.diff(times)[np.searchsorted(times, points[:, -1]).clip(1, len(times) - 1) - 1] / (
        times[-1] - times[0]
    )
    is_on_grid = gaps < 2 * ACROSS * features.scales[:, -1]
    for rows, is_met in (
        (is_on_grid & np.isfinite(features.scales[:, :-1]).any(axis=1), 1),
        (~is_on_grid, 0),
    ):
        if mass := float(chances[rows] @ excess[rows]):
            yield Hidden(duration * mass, is_met * mass**2 / float(chances[rows] @ excess[rows] ** 2))
