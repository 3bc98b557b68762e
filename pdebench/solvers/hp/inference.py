"""The Gauss-Newton step of the inferred constants, from the solution's sensitivities at the readings."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.formulation import SeamSites

_LONGEST_STEP = 0.7  # of a constant's size, if the step is towards 0, which a coefficient should not cross
_INDISTINCT = 1e-13  # the least singular value that is kept apart from 0


class Inference(NamedTuple):
    change: np.ndarray
    roots: np.ndarray  # roots @ roots.T is the constants' covariance
    scatter: np.ndarray  # by unknown: the standard error that the noise leaves in the solution


def infer(readings: list[tuple[SeamSites, np.ndarray]], constants: np.ndarray) -> Inference:
    """Each batch of readings has the residuals of the problem itself, then their slopes in the constants."""
    count = len(constants)
    rows = np.vstack([own[:, 0, : 1 + count] for _, own in readings])
    fields = [seams.sites.terms[k].fields[0] for seams, _ in readings for k in seams.sites.which]
    unknowns = np.unique([leaf.payload.unknown for leaf in fields], return_inverse=True)[1]
    change = np.zeros(count)
    for _ in range(4):  # each unknown's readings are weighted by their own scatter
        squares = np.bincount(unknowns, (rows[:, 0] + rows[:, 1:] @ change) ** 2) / np.bincount(unknowns)
        weighted = rows / np.sqrt(squares * len(rows) / max(len(rows) - count, 1) + 1e-300)[unknowns, None]
        norms = np.linalg.norm(weighted[:, 1:], axis=0) + 1e-100
        left, values, right = np.linalg.svd(weighted[:, 1:] / norms, full_matrices=False)
        roots = right.T / np.maximum(values, _INDISTINCT) / norms[:, None]
        change = -roots @ (left.T @ weighted[:, 0] * (values > 1e-7))
    room = np.where(change * constants < 0, _LONGEST_STEP, 3) * np.abs(constants)
    is_held = (np.abs(change) > room) & (np.abs(constants) > 0.02 * np.abs(change))
    return Inference(change * np.min(room[is_held] / np.abs(change[is_held]), initial=1), roots, np.empty(0))
