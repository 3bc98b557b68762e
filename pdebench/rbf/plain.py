"""The layer of `network=rbf`."""

from functools import cached_property

import numpy as np

from pdebench.assembly.system import System
from pdebench.rbf.clusters import Cluster
from pdebench.rbf.layers import LayerBuilder


class PlainLayer(LayerBuilder):
    """One Gaussian for each cluster. An individual's score is the whole layer's GCV."""

    narrowest, widest = 2.0, 8.0
    _columns: dict[tuple[int, float], np.ndarray] = {}  # of the genes alive, which children inherit

    def _centres(self, cluster: Cluster) -> np.ndarray:
        return cluster.centre

    def _earlier(self, system: System) -> np.ndarray:
        """All earlier weights: there are few, and with them fixed a later layer gains next to nothing."""
        return self._matrix(system.blocks, self._model) if self._model.size else np.zeros((system.rows, 0))

    def _refitted(self, changes: np.ndarray) -> np.ndarray:
        return self._fit.parameters + changes

    def _novel(self, columns: np.ndarray) -> np.ndarray:
        """Without what the earlier layers can already express."""
        return columns - self._span @ (self._span.T @ columns)

    @cached_property
    def _span(self) -> np.ndarray:
        return np.linalg.qr(self._earlier(self._system))[0]

    def _scores(self, people: np.ndarray) -> np.ndarray:
        alive = {gene for person in people for gene in enumerate(person)}
        columns = {gene: own for gene, own in self._columns.items() if gene in alive}
        if new := sorted(alive - columns.keys()):
            gaussians = self._gaussians([(index, self._width(index, gene)) for index, gene in new])
            parts = np.hsplit(self._novel(self._matrix(self._system.blocks, gaussians)), len(new))
            columns |= {gene: part.T.copy() for gene, part in zip(new, parts, strict=True)}
        self._columns = columns
        distinct, places = np.unique(people, axis=0, return_inverse=True)
        matrices = (np.vstack([columns[gene] for gene in enumerate(person)]).T for person in distinct)
        left = self._novel(self._residuals)
        return np.array([self._gcv(matrix, left) for matrix in matrices])[places]
