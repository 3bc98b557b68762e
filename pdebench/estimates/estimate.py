"""A fit, and how far it can be trusted."""

from dataclasses import dataclass, field

import numpy as np

from pdebench.assembly.fit import Fit


@dataclass(frozen=True, kw_only=True)
class ErrorEstimate:
    """Errors are relative to an unknown's variation, for the worst unknown."""

    residual: float  # the weighted residuals' norm on fresh points, readings left out
    numerical: float  # the error of the discretisation
    total: float  # with the share of noisy readings
    undetermined: bool = False  # whether the solution can change in a way that the residuals cannot see
    blocks: dict[str, float] = field(default_factory=dict)  # each block's share of `residual`
    # By unknown: the largest error that a residual of norm 1 can stand for.
    amplification: np.ndarray = field(default_factory=lambda: np.ones(1))
    misfits: np.ndarray = field(default_factory=lambda: np.zeros(1))  # by unknown, RMS from the readings
    covariance: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # of the inferred constants
    # Rows of a time and the error made then that no refinement lowers; none if it is the residual throughout.
    floors: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))


@dataclass(frozen=True)
class Approximation:
    fit: Fit
    estimate: ErrorEstimate
    left_unstable: bool = False  # whether an unstable solution was met on the way to it

    def at_rounding_level(self, margin: float = 30.0) -> bool:
        return bool(self.estimate.residual <= margin * self.fit.units.rounding)


def better(best: Approximation | None, new: Approximation) -> Approximation:
    """Training wanders, so the fit with the least residual on fresh points is kept."""
    return new if best is None or new.estimate.residual < best.estimate.residual else best
