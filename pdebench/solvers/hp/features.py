"""The first patches are divided until each has points in the narrow features that it holds."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.patches.tiling import Refinement, Tiler, Tiling
from pdebench.problems.survey import Survey

_MOST_HALVINGS, _MOST_PATCHES = 45, 3000
_CROSSED, _AS_LONG = 0.3, 0.6  # shares of the largest among a frame's axes


def with_features(equations: Equations, tiler: Tiler, tiling: Tiling) -> Tiling:
    pairs = zip(equations.terms, equations.surveys, strict=True)
    surveys = [(side, own) for terms, own in pairs if own and len(own.cloud) for side in terms.part.sides]
    most = len(tiling) + _MOST_PATCHES
    for _ in range(_MOST_HALVINGS if surveys and len(tiling) else 0):
        zeros, cuts = 0 * tiling.regions, np.full(tiling.centers.shape, np.nan)
        model = PiecewiseModel(tiling.regions, tiling.centers, tiling.axes, zeros, *tiler.outlines(tiling), 1)
        for side, own in surveys:
            cuts[_too_wide(tiling, own, model.patches_at(side.region, own.cloud.points + side.shift))] = 0
        with np.errstate(all="ignore"):
            finer = tiler.refined(tiling, Refinement(zeros, cuts))[0]
        if not len(tiling) < len(finer) <= most:
            break
        tiling = finer
    return tiling


def _too_wide(tiling: Tiling, own: Survey, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patches, and the axes of their frames to halve. `patches` hold the survey's points."""
    rows, directions = np.nonzero((own.coarseness(tiling.axes[patches]) > 1) & own.is_whole[:, None])
    patches = patches[rows]
    halves, spans = tiling.halves[patches], own.spans[rows, directions, :, None]
    if own.spans.shape[1] < halves.shape[1]:  # a spot on a wall is felt as far in as it is wide
        rows, axes = np.nonzero(halves > _AS_LONG * halves.max(axis=1, keepdims=True))
        return patches[rows], axes
    crossed = np.abs(tiling.axes[patches] @ spans)[..., 0] * halves
    return patches, (halves * (crossed > _CROSSED * crossed.max(axis=1, keepdims=True))).argmax(axis=1)
