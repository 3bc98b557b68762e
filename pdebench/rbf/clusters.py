"""K-means on the samples of each region, augmented with their residuals."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from pdebench.assembly.system import System
from pdebench.bases.model import Frame

_RESIDUAL_SPREAD = 0.3  # of the added coordinate, beside a frame that reaches from -1 to 1
_LEAST_SIZE = 8  # the mean number of samples in a cluster
_NEIGHBOURS = 40


@dataclass(frozen=True)
class Cluster:
    region: int
    samples: np.ndarray  # [samples, variables], in the region's frame
    members: np.ndarray  # [samples, 2]: each sample's block, and its place in that block
    spacing: float  # of the region's samples about this cluster

    @property
    def centre(self) -> np.ndarray:
        return self.samples.mean(axis=0, keepdims=True)


def find_clusters(
    system: System, residuals: np.ndarray, frames: tuple[Frame, ...], count: int, rng: np.random.Generator
) -> list[Cluster]:
    """Up to `count` in each region, in the order of the regions. An interface counts on both sides."""
    clusters = []
    for region, (center, half) in enumerate(frames):
        pieces = []
        for index, (block, rows) in enumerate(zip(system.blocks, system.split(residuals), strict=True)):
            places = np.arange(len(block.points))
            # The largest of a point's residuals, without the weight that makes its block a mean.
            largest = rows[np.abs(rows).argmax(axis=0), places] * len(places) ** 0.5
            pieces += [
                (
                    (block.points + side.shift - center) / half,
                    largest,
                    np.c_[np.full_like(places, index), places],
                )
                for side in block.terms.part.sides
                if side.region == region
            ]
        samples, misses, members = map(np.concatenate, zip(*pieces, strict=True))
        augmented = np.c_[samples, _RESIDUAL_SPREAD * misses / (misses.std() or 1)]
        with warnings.catch_warnings(action="ignore"):  # an empty cluster is just one fewer
            wanted = max(min(count, len(samples) // _LEAST_SIZE), 1)
            labels = kmeans2(augmented, wanted, iter=20, minit="++", rng=rng)[1]
        spacings = _spacings(samples)
        for own in labels == np.unique(labels)[:, None]:
            clusters.append(Cluster(region, samples[own], members[own], float(np.median(spacings[own]))))
    return clusters


def _spacings(samples: np.ndarray) -> np.ndarray:
    """For each sample, the side of a cube that holds one, judged from the ball that holds its neighbours."""
    neighbours = min(_NEIGHBOURS, len(samples))
    radii = KDTree(samples).query(samples, [neighbours])[0][:, 0]
    return np.maximum(2 * radii / neighbours ** (1 / samples.shape[1]), 1e-6)
