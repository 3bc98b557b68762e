"""p-refinement: which degrees of a spectral model to raise.

The saliency of a group of weights is that of Hassibi and Stork, Second order derivatives for network
pruning: Optimal Brain Surgeon (1993). For a linear least-squares problem it is exact.
"""

import numpy as np
from scipy.linalg import blas, qr

from pdebench.bases.spectral import SpectralModel
from pdebench.linalg.dense import Triangle, whitened

Axis = tuple[int, int, int]  # region, family, and which of its degrees


def usefulness(model: SpectralModel, parameters: np.ndarray, factor: Triangle) -> dict[Axis, float]:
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


def _loss_without(places: np.ndarray, parameters: np.ndarray, factor: Triangle) -> float:
    first = places.min()  # R⁻ᵀ is lower triangular
    picks = np.zeros((len(parameters) - first, len(places)), order="F")
    picks[places - first, np.arange(len(places))] = 1
    triangle = qr(
        whitened(factor.triangle[first:, first:], picks), mode="r", overwrite_a=True, check_finite=False
    )[0][: len(places)]
    return float(np.sum(blas.dtrsv(triangle, parameters[places], trans=1) ** 2))


def refined(
    model: SpectralModel, gains: dict[Axis, float], noise: float, most: float, has_stalled: bool
) -> SpectralModel:
    """Raise the degrees whose gain stands out from `noise`, what any function gains by chance.

    The model about doubles, to no more than `most` parameters. After a stall the doubtful degrees rise too:
    some pay only together, as multipoles do with the polynomials that cancel their far field.
    """
    gains = {
        (region, index, axis): gain
        for (region, index, axis), gain in gains.items()
        if model.families[region][index].degrees[axis] < model.families[region][index].highest(axis)
    }
    best = max(gains.values(), default=0)
    threshold = min(0.7 * noise, 0.1 * best) if has_stalled else min(6 * noise, 0.3 * best)
    chosen = [axis for axis in sorted(gains, key=lambda axis: -gains[axis]) if gains[axis] >= threshold]
    for ratio in (2.5, 2, 1.6, 1.45, 1.3, 1.2, 1.12):
        larger = _raised(model, chosen, ratio)
        # Degrees more than double only where that is cheap.
        if larger.size <= min(1.3 * model.size if ratio > 1.6 else 2.1 * model.size + 100, most):
            return larger
    while larger.size > most and chosen:
        chosen.pop()
        larger = _raised(model, chosen, 1.12)
    return larger


def _raised(model: SpectralModel, axes: list[Axis], ratio: float) -> SpectralModel:
    families = [list(own) for own in model.families]
    for region, index, axis in axes:
        families[region][index] = families[region][index].raised(axis, ratio)
    return model.with_families(families)
