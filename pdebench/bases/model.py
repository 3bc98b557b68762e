"""What the solver needs of a function with parameters."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from pdebench.formulas.jets import JetSpace

_CHUNK = 1024


class Frame(NamedTuple):
    """The box that a region's coordinates are mapped from, onto [-1, 1]."""

    center: np.ndarray
    half: np.ndarray


class Bound(Protocol):
    """A model at fixed points of one region. Parameters are that region's own."""

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        """[points, derivatives, unknowns]"""
        ...

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        """For each of these points, the gradient of Σ cotangents * jets in the parameters."""
        ...


class Model(Protocol):
    @property
    def size(self) -> int: ...

    def columns(self, region: int) -> slice:
        """The parameters that a region depends on. Those of two regions are the same or disjoint."""
        ...

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> Bound: ...

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        """As `Bound.jets`, for points that are used once."""
        ...

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        """[points, unknowns], computed by NumPy or by jax.numpy."""
        ...

    def describe(self) -> dict[str, Any]:
        """Plain data from which the model can be built again; `kind` names its builder."""
        ...


@runtime_checkable
class HasPatches(Protocol):
    def frames_at(self, region: int, points: np.ndarray) -> np.ndarray:
        """[points, axes, variables]: the map from the variables to [-1, 1] across each point's patch."""
        ...


@dataclass(frozen=True)
class Evaluated:
    """A model at fixed points, for one that is fitted by other means and is only judged here."""

    model: Model
    region: int
    space: JetSpace
    points: np.ndarray

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        chunks = np.split(self.points, range(_CHUNK, len(self.points), _CHUNK))
        return np.concatenate(
            [self.model.jets_at(self.region, self.space, parameters, own) for own in chunks]
        )

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        raise TypeError(f"{type(self.model).__name__} has no Jacobian")
