"""Which degrees of a spectral model to raise."""

import math

import numpy as np
from scipy.linalg import blas, qr

from pdebench.collocation.foci import Foci
from pdebench.networks.families import CornerPoles, Family
from pdebench.networks.spectral import SpectralModel
from pdebench.optimizers.damped import Factor

Axis = tuple[int, int, int]  # region, family, and which of its degrees
_MOST_POLES, _MOST_DEGREE = 64, 2000


def usefulness(model: SpectralModel, parameters: np.ndarray, factor: Factor) -> dict[Axis, float]:
    """By how much the loss would rise without the highest functions of each degree, for each function.

    The others are refitted, so this holds in a dependent basis too, where a weight's size says nothing.
    """
    found = {}
    for region, families in enumerate(model.families):
        for index, family in enumerate(families):
            for axis, degree in enumerate(family.degrees):
                # Two degrees at least, since a symmetric solution has only every other one.
                lower = degree - (max(2, round(0.15 * degree)) if degree > 3 else 1)
                places = model.places(region, index)
                if lower >= 0:
                    places = np.delete(places, family.places_of(family.with_degree(axis, lower)), axis=1)
                found[region, index, axis] = _loss_without(places.ravel(), parameters, factor) / places.size
    return found


def _loss_without(places: np.ndarray, parameters: np.ndarray, factor: Factor) -> float:
    first = places.min()  # R⁻ᵀ is lower triangular
    picks = np.zeros((len(parameters) - first, len(places)), order="F")
    picks[places - first, np.arange(len(places))] = 1
    whitened = blas.dtrsm(1.0, factor.triangle[first:, first:], picks, trans_a=1, overwrite_b=True)
    triangle = qr(whitened, mode="r", overwrite_a=True, check_finite=False)[0][: len(places)]
    return float(np.sum(blas.dtrsv(triangle, parameters[places], trans=1) ** 2))


def refined(model: SpectralModel, gains: dict[Axis, float], noise: float, most: float) -> SpectralModel:
    """Raise the degrees whose gain stands out from `noise`, what any function gains by chance.

    The model grows by about 80%, and to no more than `most` parameters.
    """
    gains = {
        axis: gain for axis, gain in gains.items() if _can_grow(model.families[axis[0]][axis[1]], axis[2])
    }
    threshold = min(6 * noise, 0.3 * max(gains.values(), default=0))
    chosen = [axis for axis in sorted(gains, key=lambda axis: -gains[axis]) if gains[axis] >= threshold]
    for ratio in (1.6, 1.45, 1.3, 1.2, 1.12):
        larger = _raised(model, chosen, ratio)
        if larger.size <= min(2.1 * model.size + 100, most):
            return larger
    while larger.size > most and chosen:
        chosen.pop()
        larger = _raised(model, chosen, 1.12)
    return larger


def _can_grow(family: Family, axis: int) -> bool:
    return family.degrees[axis] < (
        _MOST_POLES if isinstance(family, CornerPoles) and axis == 0 else _MOST_DEGREE
    )


def _raised(model: SpectralModel, axes: list[Axis], ratio: float) -> SpectralModel:
    families = [list(own) for own in model.families]
    for region, index, axis in axes:
        family = families[region][index]
        families[region][index] = family.with_degree(axis, math.floor(ratio * family.degrees[axis]) + 1)
    return model.with_families(families)


def with_foci(model: SpectralModel, foci: list[Foci], kind: str) -> SpectralModel:
    """With the families of the `holes` or of the `corners` added."""
    return model.with_families(
        [[*own, *getattr(near, kind)] for own, near in zip(model.families, foci, strict=True)]
    )
