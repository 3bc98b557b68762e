"""One layer: Gaussians that fit what the layers before them left."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from pydantic import Field

from pdebench.assembly.fit import Fit
from pdebench.assembly.system import Block, System
from pdebench.geometry.cloud import Cloud
from pdebench.rbf.clusters import Cluster, find_clusters
from pdebench.rbf.gaussians import Gaussians
from pdebench.rbf.genetic import minimise
from pdebench.rbf.ridge import ridge_fit
from pdebench.schema import Schema
from pdebench.solvers.setup import Setup

_RIDGES = (1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3)
_SEARCH_RIDGE = 1e-13  # while widths are compared


class RbfOptions(Schema):
    clusters: int = Field(ge=1, le=1000)  # in each region and layer
    layers: int = Field(ge=1, le=100)  # at most, dropped ones included
    patience: int = Field(ge=1)  # layers dropped in a row before giving up
    population: int = Field(ge=2, le=1000)
    generations: int = Field(ge=0, le=10_000)  # at most


class LstsqOptions(Schema):
    ridge: float | None = Field(None, ge=1e-16, le=1)


class Layer(NamedTuple):
    fit: Fit  # with this layer added
    residual: float  # on the points that it was fitted on
    gcv: float
    gcv_before: float  # of adding nothing
    ridge: float


class LayerBuilder(ABC):
    """For one layer, on top of `fit`. A gene is the logarithm of a cluster's width, mapped onto [0, 1]."""

    narrowest: float  # in spacings of the samples
    widest: float  # in a frame that reaches from -1 to 1
    # What may be applied to all clusters at once: a share of the genes, and a factor on the widths.
    shares: Sequence[float] = (1.0,)
    factors: Sequence[float] = (1.0,)

    def __init__(
        self,
        setup: Setup,
        options: RbfOptions,
        ridge: float | None,
        fit: Fit,
        clouds: list[Cloud],
        rng: np.random.Generator,
    ) -> None:
        self._setup, self._options, self._ridge, self._fit, self._rng = setup, options, ridge, fit, rng
        assert isinstance(fit.model, Gaussians)
        self._model, self._clouds, self._none = fit.model, clouds, Gaussians.none(setup.equations)
        self._system = setup.weighting.system(clouds, fit)
        self._residuals = self._system.residuals(fit.parameters)
        self._clusters = find_clusters(
            self._system, self._residuals, setup.equations.frames, options.clusters, rng
        )

    def build(self, training: System, held_out: System) -> Layer:
        """The ridge, and what is applied to all widths at once, are chosen on the rows `held_out`.

        GCV cannot choose them: with a Gaussian at every sample, it misses what goes wrong between samples.
        """
        options = self._options
        parameters, systems = self._fit.parameters, (training, held_out)
        residuals, left = (system.residuals(parameters) for system in systems)
        earlier = [self._earlier(system) for system in systems]
        genes = minimise(
            self._scores, len(self._clusters), options.population, options.generations, self._rng
        )

        @lru_cache(maxsize=1)
        def columns(share: float, factor: float) -> tuple[Gaussians, np.ndarray, np.ndarray]:
            widths = [factor * self._width(index, share * gene) for index, gene in enumerate(genes)]
            gaussians = self._gaussians(list(enumerate(widths)))
            own, others = (
                np.vstack([self._matrix(system.blocks, gaussians).T, column.T]).T
                for system, column in zip(systems, earlier, strict=True)
            )
            return gaussians, own, others

        @cache
        def trial(share: float, factor: float, ridge: float) -> tuple[float, Layer]:
            gaussians, own, others = columns(share, factor)
            fitted = ridge_fit(own, residuals, ridge)
            model, weights = self._model.plus(
                self._refitted(fitted.weights[gaussians.size :]), gaussians, fitted.weights
            )
            fit = replace(self._fit, model=model, parameters=weights)
            layer = Layer(fit, fitted.residual, fitted.gcv, float(np.mean(residuals**2)), ridge)
            return float(np.linalg.norm(others @ fitted.weights + left)), layer

        first, ridges = (self._ridge, [self._ridge]) if self._ridge else (_SEARCH_RIDGE, _RIDGES)
        share = min(self.shares, key=lambda share: trial(share, 1.0, first)[0])
        factor = _downhill(lambda factor: trial(share, factor, first)[0], self.factors, 1.0)
        return trial(share, factor, _downhill(lambda ridge: trial(share, factor, ridge)[0], ridges, first))[1]

    @abstractmethod
    def _earlier(self, system: System) -> np.ndarray:
        """The columns through which this layer's fit may change the layers before it."""

    @abstractmethod
    def _refitted(self, changes: np.ndarray) -> np.ndarray:
        """The earlier layers' weights, given the weights of those columns."""

    @abstractmethod
    def _centres(self, cluster: Cluster) -> np.ndarray: ...

    @abstractmethod
    def _scores(self, people: np.ndarray) -> np.ndarray: ...

    def _width(self, index: int, gene: float) -> float:
        narrowest = self.narrowest * self._clusters[index].spacing
        return float(narrowest * (self.widest / narrowest) ** gene)

    def _gaussians(self, widths: list[tuple[int, float]]) -> Gaussians:
        """`widths` pairs clusters with widths. Sorted by cluster, it gives the order of the columns."""
        gaussians = self._none
        for index, width in widths:
            cluster = self._clusters[index]
            gaussians = gaussians.with_more(cluster.region, self._centres(cluster), width)
        return gaussians

    def _matrix(self, blocks: list[Block], gaussians: Gaussians) -> np.ndarray:
        reached = [any(len(gaussians.widths[side.region]) for side in b.terms.part.sides) for b in blocks]
        places = np.flatnonzero(np.repeat(reached, [block.weights.size for block in blocks]))
        fit = replace(self._fit, model=gaussians, parameters=np.zeros(gaussians.size))
        system = System(list(compress(blocks, reached)), fit, self._setup.equations.space)
        matrix = np.zeros((sum(block.weights.size for block in blocks), gaussians.size), order="F")
        for rows, columns, values in system.jacobian(fit.parameters).row_blocks():
            matrix[places[rows], columns] = values
        return matrix

    def _gcv(self, matrix: np.ndarray, residuals: np.ndarray) -> float:
        return ridge_fit(matrix, residuals, self._ridge or _SEARCH_RIDGE).gcv


def _downhill(score: Callable[[float], float], choices: Sequence[float], first: float) -> float:
    """A local minimum, found by stepping from the choice `first` to better neighbours."""
    place = choices.index(first)
    for direction in (-1, 1):
        while 0 <= place + direction < len(choices) and score(choices[place]) > score(
            choices[place + direction]
        ):
            place += direction
    return choices[place]
