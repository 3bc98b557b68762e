"""A stage: one way to find a fit, taken a step at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.estimates.assessor import Snapshot, block_rms
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.cloud import Cloud
from pdebench.patches.tiling import Tiling
from pdebench.solvers.setup import Setup


@dataclass(frozen=True, kw_only=True)
class StageState:
    """A stage adds members of its own, of any type that `training.states` can store."""

    best: Approximation | None = None
    pilot: Approximation | None = None  # a rough solution, which is the answer while there is no other
    iteration: int = 0
    loss: float = 0.0
    snapshots: list[Snapshot] = field(default_factory=list)

    @property
    def tiling(self) -> Tiling | None:
        """The steady patches of `best`, if it has any."""
        return None


@dataclass(frozen=True)
class Summary:
    """What a stage tells about its best fit."""

    details: dict[str, Any] = field(default_factory=dict)  # entries of result.json
    points: dict[str, np.ndarray] = field(default_factory=dict)  # by part, for the plot
    figures: dict[str, np.ndarray] = field(default_factory=dict)  # what else the plots need
    doubt: str | None = None  # a reason to distrust the fit that its estimate does not show
    by_patch: np.ndarray | None = None  # the relative error on each steady patch


class Stage[S: StageState](ABC):
    name: ClassVar[str]
    state_type: type[S]

    @abstractmethod
    def start(self, guess: Approximation | None) -> S:
        """`guess` is the best that the stages before have found. It may be very poor."""

    @abstractmethod
    def advance(self, state: S) -> S:
        """Depends on nothing but the state, and leaves it as it is. Long work calls `heartbeat.beat`."""

    @abstractmethod
    def is_finished(self, state: S) -> bool: ...

    def summary(self, state: S, fit: Fit) -> Summary:
        """`fit` is that of the state's `best`."""
        return Summary()

    def notes(self, state: S) -> list[str]:
        """For the user, if this stage gives the answer or the answer is in doubt."""
        return []

    def columns(self, state: S) -> dict[str, float]:
        """Further columns of the history."""
        return {}


def summary_on(setup: Setup, fit: Fit, clouds: list[Cloud], **details: Any) -> Summary:
    """Of a fit to the conditions at these points."""
    pairs = list(zip(setup.equations.terms, clouds, strict=False))
    details |= {
        "residual_count": sum(len(terms.residuals) * len(cloud) for terms, cloud in pairs),
        "block_rms": block_rms(setup.equations, setup.assessor.clouds, fit),
    }
    return Summary(details, {terms.part.name: cloud.points for terms, cloud in pairs})
