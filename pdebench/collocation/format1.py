"""The reader of run folders in format 1, and the only code that knows how they differ from today's.

Their settings and solutions have today's form, but a solution may hold two families of functions that are
no longer fitted. Their checkpoints hold untyped states of stages that took turns.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.models import build_model
from pdebench.bases import tables
from pdebench.bases.families import Family, all_pairs, within
from pdebench.bases.model import Frame, Model
from pdebench.bases.spectral import FAMILIES, SpectralModel
from pdebench.formulas.jets import Jet, JetSpace, add, side_by_side
from pdebench.plug_ins import PlugIn
from pdebench.training.method import State


@dataclass(frozen=True)
class CornerPoles(Family):
    """Singular functions at a plane corner, times polynomials. Degrees: poles, space, time.

    First come the angle round the corner, for data that jump there, and the powers of Laplace's equation in
    its wedge. Poles that crowd towards the corner from outside then approximate any other power.
    """

    point: tuple[float, float]
    direction: tuple[float, float]
    nearest: float
    farthest: float
    angle: float
    has_pole: bool = False  # at the corner itself, as the pressure has where a velocity jumps
    kind = "poles"

    @cached_property
    def indices(self) -> np.ndarray:
        singular = np.arange(2 * (self.degrees[0] + len(self._exponents())) + 1)[:, None]
        smooth = all_pairs(within((self.degrees[1],) * 2, 1), within(self.degrees[2:], 1))
        return all_pairs(singular, smooth)

    def _exponents(self) -> np.ndarray:
        step = np.pi / (2 * self.angle)
        return np.r_[[-1.0] * self.has_pole, step * np.arange(1, 3.1 / step)]

    def _distances(self) -> np.ndarray:
        """Each new pole halves a gap (van der Corput), and the gaps in log distance widen with depth."""
        halvings = np.array([int(f"{k:016b}"[::-1], 2) / 2**16 for k in range(self.degrees[0])])
        return self.nearest * (self.farthest / self.nearest) ** np.sqrt(1 - halvings)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        # In z the poles lie on the positive real axis.
        z = tables.linear(space, points, self.point, np.array([1, 1j]) / complex(*self.direction))
        z[0] = xp.where(
            xp.abs(z[0]) < self.nearest / 20, -self.nearest / 20, z[0]
        )  # finite at the corner itself
        distances = self._distances()
        poles = tables.mapped(
            tables.powers(space, tables.shifted(z, -distances), -1), lambda part: distances * part
        )
        # A quotient keeps the logarithm's cut between the corner and the farthest pole.
        beyond = tables.powers(space, tables.shifted(z, -self.farthest), -1)
        ratio = space.product(z, beyond)
        log, wedge = tables.logarithm(space, ratio, xp), self._exponents()
        # A whole power is smooth, and its place is taken by that power times the logarithm.
        is_whole = (np.abs(wedge - wedge.round()) < 0.01) & (wedge > 0)
        resonant = tables.shifted(tables.mapped(log, lambda part: is_whole * part), 1.0 * ~is_whole)
        powers = space.product(tables.powers(space, ratio, wedge), resonant)
        singular = [tables.mapped(log, xp.imag), *(tables.real_pairs(table, xp) for table in (powers, poles))]
        exponents = np.arange(self.degrees[1] + 1)
        return [
            side_by_side(singular, xp),
            *(
                tables.powers(space, tables.along(space, points, self.point, axis, self.farthest), exponents)
                for axis in (0, 1)
            ),
            *self._polynomials(space, points, frame, xp, 2),
        ]


@dataclass(frozen=True)
class RimSources(Family):
    """Laplace's fundamental solution at points outside the region, times polynomials.

    Degrees: how many of the points are in use (less one), space, time.
    """

    coordinates: tuple[float, ...]  # of all the points, one after another
    dimension: int
    size: float
    kind = "sources"

    @property
    def places(self) -> np.ndarray:
        return np.reshape(self.coordinates, (-1, self.dimension))[: self.degrees[0] + 1]

    @cached_property
    def indices(self) -> np.ndarray:
        smooth = all_pairs(within((self.degrees[1],) * self.dimension, 1), within(self.degrees[2:], 1))
        return all_pairs(np.arange(self.degrees[0] + 1)[:, None], smooth)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        axes = [tables.along(space, points, self.places.T, axis, self.size) for axis in range(self.dimension)]
        squared = reduce(add, (space.product(axis, axis) for axis in axes))
        sources = (
            tables.logarithm(space, squared, xp)
            if self.dimension == 2
            else tables.powers(space, squared, -0.5)
        )
        offsets = [
            tables.along(space, points, frame.center, axis, frame.half[axis])
            for axis in range(self.dimension)
        ]
        powers = [tables.powers(space, offset, np.arange(self.degrees[1] + 1)) for offset in offsets]
        return [sources, *powers, *self._polynomials(space, points, frame, xp, self.dimension)]


_RETIRED = {family.kind: family for family in (CornerPoles, RimSources)}
# A key that only this stage's state had.
_MARKS = {
    "has_corners": "spectral",
    "last_pass": "marching",
    "trail": "lm",
    "optimizer": "gradient",
    "rough": "rbf",
}


def build_any_model(
    equations: Equations, description: dict[str, Any], plug_in: PlugIn | None = None
) -> Model:
    """A resumed run keeps its old solution until it has a better one, so any format may hold one."""
    if description["kind"] != "spectral":
        return build_model(equations, description, plug_in)
    unknowns = len(equations.problem.unknowns)
    return SpectralModel.from_description(description, equations.frames, unknowns, FAMILIES | _RETIRED)


def upgraded(tree: State, planned: Collection[str]) -> State:
    """A collocation state in today's form, for a run whose plan has the stages `planned`."""
    if "rough" not in tree:
        return tree
    old = {next(_MARKS[key] for key in _MARKS if key in own): own for own in tree["stages"]}
    stages = {
        name: _stage(name, own, tree["rough"])
        for name, own in old.items()
        if name in planned and not (name == "spectral" and _holds_retired(own))
    }
    gone = [name for name in old if name not in stages]
    leader = min(
        old.values(), key=lambda own: own["best"]["verdict"]["numerical"] if own["best"] else math.inf
    )
    inherited = {
        "best": _approximation(leader["best"]),
        "loss": leader.get("loss", 0.0),
        "iteration": sum(old[name]["iteration"] for name in gone),
    }
    return {"stages": stages, "inherited": inherited, "passed_over": gone}


def _holds_retired(tree: Any) -> bool:
    if isinstance(tree, dict):
        return tree.get("kind") in _RETIRED or _holds_retired(list(tree.values()))
    return isinstance(tree, list) and any(map(_holds_retired, tree))


def _approximation(old: State | None) -> State | None:
    return old and {"fit": old["fit"], "estimate": old["verdict"] | {"total": old["verdict"]["estimate"]}}


def _stage(name: str, old: State, rough: State) -> State:
    """Most members have kept their names."""
    new = old | {"best": _approximation(old["best"]), "pilot": _approximation(rough)}
    if name == "marching":
        march = old["march"]
        if march:
            march = march | {"slabs": [own | {"inverse_norm": own["looseness"]} for own in march["slabs"]]}
        return new | {"march": march, "reached": old.get("progress", {}).get("marched_to")}
    if name == "rbf":
        new["layers"] = old["details"]["layers"]
    if name == "spectral":  # a continuation under way begins again
        new |= {
            "has_layers": old["has_corners"],
            "has_continued": old["has_marched"] and not old["march"],
            "sizes": [len(old["fit"]["parameters"])] * len(old["residuals"]),  # they were not kept
        }
    return new
