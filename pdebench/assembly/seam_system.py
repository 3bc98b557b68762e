"""The rows of all seams and mortars as one block-sparse least-squares problem in the patches' kernels."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.formulation import SeamSites
from pdebench.assembly.seams import EXACT, Moments
from pdebench.linalg.multifrontal import Rows


class SeamRows(NamedTuple):
    """Of some seams, not yet weighted."""

    seams: SeamSites
    moments: Moments
    blocks: list[np.ndarray]  # by side: [seams, rows, widest kernel]
    right: np.ndarray  # [seams, rows, right sides]

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        """At these [patches, kernel functions, right sides]."""
        sides = zip(self.blocks, self.seams.sites.patches, strict=True)
        return self.right - sum(block @ weights[patches, : block.shape[2]] for block, patches in sides)


class SeamSystem:
    """A mortar's rows sum its seams' parts. A seam that is a whole mortar keeps them with its own."""

    def __init__(self, batches: list[SeamRows], widths: np.ndarray) -> None:
        self._batches, self._places, heights = batches, [], list[int]()
        mortars: dict[tuple[int, int], int] = {}
        # By batch and seam: the entries of `rows` that its own rows and its mortar's go to.
        entries: list[list[tuple[int, int]]] = []
        for batch in batches:
            own, total = batch.moments.own_rows, batch.right.shape[1]
            keys = zip(batch.seams.mortars.labels.tolist(), batch.seams.sites.which.tolist(), strict=True)
            entries.append([])
            for key, is_whole in zip(
                keys, (np.diff(batch.seams.mortars.spans)[:, 0] == 1).tolist(), strict=True
            ):
                seam = len(heights)
                heights.append(total if is_whole else own)
                if not is_whole and mortars.setdefault(key, len(heights)) == len(heights):
                    heights.append(total - own)
                entries[-1].append((seam, seam if is_whole else mortars[key]))
        starts = np.cumsum([0, *heights])
        self._weights = np.full(starts[-1], np.inf)
        for batch, places in zip(batches, map(np.array, entries), strict=True):
            own, steps = batch.moments.own_rows, np.arange(batch.right.shape[1])
            shared = starts[places[:, 1:]] - own * (places[:, 1:] != places[:, :1])
            self._places.append(steps + np.where(steps < own, starts[places[:, :1]], shared))
            np.minimum.at(self._weights, self._places[-1], batch.moments.row_weights)

        self.rows: list[Rows] = [{} for _ in heights]
        self.is_finite = all(
            np.isfinite(array).all() for own in batches for array in (own.right, *own.blocks)
        )
        self.sides, sizes = batches[0].right.shape[2], widths.tolist()
        for batch, pairs, places in zip(batches, entries, self._places, strict=True):
            for patches, blocks in zip(batch.seams.sites.patches.tolist(), batch.blocks, strict=True):
                weighted = blocks * self._weights[places][..., None]
                for (seam, mortar), patch, block in zip(pairs, patches, weighted, strict=True):
                    _add(self.rows[seam], patch, block[: heights[seam], : sizes[patch]])
                    if mortar != seam:
                        _add(self.rows[mortar], patch, block[heights[seam] :, : sizes[patch]])

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        """[rows, right sides]"""
        total = np.zeros((len(self._weights), weights.shape[2]))
        for batch, places in zip(self._batches, self._places, strict=True):
            np.add.at(total, places, batch.residuals(weights))
        return total * self._weights[:, None]

    def transposed_times(self, residuals: np.ndarray, like: np.ndarray) -> np.ndarray:
        """[patches, kernel functions, right sides]"""
        total, weighted = np.zeros_like(like), residuals * self._weights[:, None]
        for batch, places in zip(self._batches, self._places, strict=True):
            for patches, block in zip(batch.seams.sites.patches, batch.blocks, strict=True):
                np.add.at(total[:, : block.shape[2]], patches, block.swapaxes(1, 2) @ weighted[places])
        return total

    def leak(self, residuals: np.ndarray) -> float:
        """The sum of the mortars' mean misfits, which is 0 unless the conditions contradict each other."""
        rows = [
            places[:, own.moments.mean_rows] for own, places in zip(self._batches, self._places, strict=True)
        ]
        return float(np.abs(residuals[np.unique(np.concatenate(rows, axis=None))]).sum() / EXACT)


def _add(rows: Rows, patch: int, block: np.ndarray) -> None:
    rows[patch] = rows[patch] + block if patch in rows else block
