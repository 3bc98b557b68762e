"""Judge a slab by the highest coefficients of its patches, and choose the cells and duration to try next."""

import numpy as np

from pdebench.assembly.fit import Fit, Units
from pdebench.bases.slabs import Cells, SlabModel
from pdebench.solvers.marching.line import Line

# The shares of the tolerance that the next slab aims at. What is left unresolved in x shows as noise in t.
_AIM_ACROSS, _AIM_ALONG = 0.01, 0.1
_NARROWEST = 1e-9  # of the line
_NEAR_ENOUGH = 0.8  # cells this close to the wanted widths are kept


def next_shape(
    line: Line, fit: Fit, misfits: np.ndarray, tolerance: float, usual: Units
) -> tuple[bool, Cells, float]:
    """The first result says whether the slab stands. If not, the next try starts at the same time."""
    model = fit.model
    assert isinstance(model, SlabModel)
    cells, duration = model.cells, float(np.ptp(model.times))
    coefficients = fit.parameters.reshape(model.shape)
    noise = _noise(model, coefficients, fit.units.rounding)
    allowed = np.maximum(
        tolerance * _slack(line, model, coefficients, (usual.scales / fit.units.scales).min()),
        noise / _AIM_ALONG,
    )
    across, along = _tail(coefficients) / allowed, _tail(coefficients.swapaxes(2, 3)) / allowed
    # A misfit that the coefficients do not explain is laid to the direction that is less well resolved.
    unexplained = np.maximum(0.1 * misfits / allowed / np.maximum(across, along), 1)
    across, along = across * unexplained, along * unexplained
    splits = (across > 1) & (across > 0.3 * along) & (cells.widths > _NARROWEST * line.length)
    is_long = np.any((along > 1) & (along > 0.3 * across)) and duration > line.shortest
    stretch = (_AIM_ALONG / along.max()) ** (1 / model.degrees[1])
    if splits.any() or is_long:
        return False, _halved(cells, splits), duration * (np.clip(stretch, 0.2, 0.7) if is_long else 1)
    unhindered = (_AIM_ALONG / (_foreseen_tail(coefficients) / allowed).max()) ** (1 / model.degrees[1])
    aims = np.maximum(_AIM_ACROSS * allowed, noise)
    shares = (aims / (across * allowed * _trend(coefficients, aims))) ** (1 / model.degrees[0])
    widths = np.maximum(cells.widths * np.clip(shares, 0.5, 2), _NARROWEST * line.length)
    if min(shares.min(), (cells.widths / widths).mean()) < _NEAR_ENOUGH:
        cells = line.respaced(cells, widths, line.fixed_edges)
    return True, cells, duration * np.clip(max(stretch, min(unhindered, 1.5)), 0.7, 3)


def _slack(line: Line, model: SlabModel, coefficients: np.ndarray, usual: float) -> np.ndarray:
    """Data that jump at a fixed time cannot be resolved at once, but the first tiny patches matter little.

    That holds for errors of the `usual` size, and not for those of a spike that is far higher.
    """
    elapsed = model.times[1] - line.fixed_times[line.fixed_times <= model.times[0]].max()
    size = np.maximum(model.cells.widths / line.length, np.sqrt(elapsed / (line.end - line.start)))
    return np.maximum(max(np.abs(coefficients).max() / 10, 1), min(usual, 1) / np.minimum(30 * size, 1))


def _noise(model: SlabModel, coefficients: np.ndarray, rounding: float) -> np.ndarray:
    """By patch, what rounding leaves in the coefficients: that of u, and of x and t times its slopes."""
    across, along = (np.abs(own).max(axis=1) for own in (coefficients[:, :, 1, 0], coefficients[:, :, 0, 1]))
    places = across * np.abs(model.cells.left) / model.cells.widths
    moments = along * np.abs(model.times[0]) / np.ptp(model.times)
    return 30 * rounding + 5 * np.finfo(float).eps * (places + moments)


def _tail(coefficients: np.ndarray) -> np.ndarray:
    """By patch, the size of the highest degree of the third axis. Symmetry may leave only every other one."""
    highest = np.linalg.norm(coefficients[:, :, -2:], axis=3)
    return np.hypot(0.3 * highest[..., 0], highest[..., 1]).max(axis=1) + 1e-30


def _foreseen_tail(coefficients: np.ndarray) -> np.ndarray:
    """The tail in t if the decay of the lower degrees went on. The true one has a floor of noise."""
    spectrum = np.linalg.norm(coefficients, axis=(1, 2)) + 1e-30
    degree = spectrum.shape[1] - 1
    return spectrum[:, 0] * (spectrum[:, degree // 2] / spectrum[:, 0]) ** (degree / (degree // 2))


def _trend(coefficients: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """By how much the tail in x grew during the slab, as it does where a front steepens or comes near."""
    degrees = np.arange(coefficients.shape[3])[:, None]
    first, last = (_tail(coefficients @ sign**degrees) + floor for sign in (-1, 1))
    return np.clip(last / first, 1, 30)


def _halved(cells: Cells, splits: np.ndarray) -> Cells:
    middles = (cells.left + cells.right)[splits] / 2
    left, right = (np.sort(np.r_[ends, middles]) for ends in (cells.left, cells.right))
    return Cells(left, right, np.repeat(cells.region, 1 + splits))
