"""The units of one slab. Errors grow with the solution, so they are held against its size at the time."""

from dataclasses import replace

import numpy as np

from pdebench.assembly.fit import Units

SMALL, OUTGROWN = 1e-3, 100.0  # between these shares of its usual scale, an unknown keeps that
_LEAST_SPREAD = 1e-2  # of an unknown's level, or its rounding would be resolved


def units_for(usual: Units, values: np.ndarray, least: np.ndarray | float) -> Units:
    """From the [points, unknowns] at the slab's start. No scale is below `least`."""
    means, largest = values.mean(axis=0), usual.largest_scales
    reach = np.maximum(largest, np.abs(means - usual.offsets).min(axis=0))
    sizes = np.maximum(np.ptp(values, axis=0) / 2, np.minimum(_LEAST_SPREAD * np.abs(means), reach))
    shares = np.maximum(sizes, least) / largest
    # An unknown that starts from nothing keeps pace with the others.
    return rescaled(usual, means, largest * np.where(shares > 0, shares, shares.max() or 1))


def rescaled(usual: Units, offsets: np.ndarray, scales: np.ndarray) -> Units:
    """`usual` itself, unless some of these scales are far from its own."""
    shares = scales / usual.largest_scales
    if not (is_off := (shares < SMALL) | (shares > OUTGROWN)).any():
        return usual
    offsets, scales = np.where(is_off, offsets, usual.offsets), np.where(is_off, scales, usual.scales)
    return replace(usual, offsets=offsets, scales=scales)
