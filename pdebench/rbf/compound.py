"""The layer of `network=compound_rbf`."""

from functools import cached_property

import numpy as np

from pdebench.assembly.system import Block, System
from pdebench.rbf.clusters import Cluster
from pdebench.rbf.layers import LayerBuilder


class CompoundLayer(LayerBuilder):
    """Each cluster is a sub-network with a Gaussian at every sample.

    Solving the whole layer for each individual would take hours. So a sub-network is scored on its own
    cluster, an individual by the geometric mean of these, and only a few common changes by the whole layer.
    """

    narrowest, widest = 4.0, 3.0
    shares, factors = (0.0, 1.0), tuple(1.5**power for power in range(-4, 4))

    def _centres(self, cluster: Cluster) -> np.ndarray:
        return cluster.samples

    def _earlier(self, system: System) -> np.ndarray:
        """One common factor, so that a layer can undo ripples that they left."""
        return (system.residuals(self._fit.parameters) - system.residuals(0 * self._fit.parameters))[:, None]

    def _refitted(self, changes: np.ndarray) -> np.ndarray:
        return (1 + changes[0]) * self._fit.parameters

    def _scores(self, people: np.ndarray) -> np.ndarray:
        return np.exp([np.mean([self._log_gcv(*gene) for gene in enumerate(person)]) for person in people])

    def _log_gcv(self, index: int, gene: float) -> float:
        if (index, gene) not in self._known:
            blocks, residuals = self._local_problems[index]
            matrix = self._matrix(blocks, self._gaussians([(index, self._width(index, gene))]))
            # A sub-network that interpolates has no score of its own; count it as predicting nothing.
            self._known[index, gene] = np.log(
                min(self._gcv(matrix, residuals), np.mean(residuals**2)) + 1e-300
            )
        return self._known[index, gene]

    @cached_property
    def _known(self) -> dict[tuple[int, float], float]:
        return {}

    @cached_property
    def _local_problems(self) -> list[tuple[list[Block], np.ndarray]]:
        """For each cluster, the blocks and residuals of its own samples."""
        problems, by_block = [], self._system.split(self._residuals)
        for cluster in self._clusters:
            blocks, residuals = [], []
            for index in np.unique(cluster.members[:, 0]):
                places = np.unique(cluster.members[cluster.members[:, 0] == index, 1])
                whole, cloud = self._system.blocks[index], self._clouds[index][places]
                blocks.append(
                    Block(whole.terms, cloud.points, whole.terms.known_on(cloud), whole.weights[:, places])
                )
                residuals.append(by_block[index][:, places].ravel())
            problems.append((blocks, np.concatenate(residuals)))
        return problems
