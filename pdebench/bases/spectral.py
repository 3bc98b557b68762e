"""A global basis for each region: a sum of families of functions, with a weight for each."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.bases.families import Family, Polynomials
from pdebench.bases.model import Frame
from pdebench.bases.multipoles import Multipoles
from pdebench.formulas.jets import Jet, JetSpace, filled
from pdebench.heartbeat import beat

FAMILIES: dict[str, Any] = {family.kind: family for family in (Polynomials, Multipoles, DiffusionLayer)}
_CHUNK_ENTRIES = 1_000_000
_KEPT_ENTRIES = 15_000_000


class _Product:
    """A family as left[i] * right[j], so that sums over it are matrix products of two narrow tables."""

    def __init__(self, family: Family, frame: Frame) -> None:
        self.family, self.frame = family, frame
        self.split = max(family.indices.shape[1] // 2, 1) if family.kind == "polynomials" else 1
        self.left, self.i = np.unique(family.indices[:, : self.split], axis=0, return_inverse=True)
        self.right, self.j = np.unique(family.indices[:, self.split :], axis=0, return_inverse=True)

    def tables(self, space: JetSpace, points: Any, xp: Any = np) -> tuple[Any, Any]:
        """Each [points, derivatives, entries]."""
        tables = self.family.tables(space, points, self.frame, xp)

        def multiplied(factors: list[Jet], entries: np.ndarray) -> Any:
            picked = [
                [None if p is None else xp.take(p, k, axis=1) for p in t]
                for t, k in zip(factors, entries.T, strict=True)
            ]
            one = [xp.ones((len(points), 1))] + [None] * (len(space) - 1)
            jet = reduce(space.product, picked) if picked else one
            return xp.stack(filled(jet, xp), axis=1)

        return multiplied(tables[: self.split], self.left), multiplied(tables[self.split :], self.right)

    def matrix(self, weights: np.ndarray) -> np.ndarray:
        """[unknowns, functions] as [left, unknowns * right]."""
        dense = np.zeros((len(self.left), len(weights), len(self.right)))
        dense[self.i, :, self.j] = weights.T
        return dense.reshape(len(self.left), -1)


@dataclass(frozen=True)
class SpectralModel:
    """A region's parameters run over its families, then the unknowns, then the family's functions."""

    families: tuple[tuple[Family, ...], ...]  # by region; the first function of each region is 1
    frames: tuple[Frame, ...]
    unknowns: int

    @classmethod
    def from_description(
        cls,
        description: dict[str, Any],
        frames: tuple[Frame, ...],
        unknowns: int,
        kinds: dict[str, Any] = FAMILIES,
    ) -> SpectralModel:
        def family(kind: str, **keys: Any) -> Family:
            return kinds[kind](**{k: tuple(v) if isinstance(v, list | tuple) else v for k, v in keys.items()})

        return cls(
            tuple(tuple(family(**keys) for keys in own) for own in description["families"]), frames, unknowns
        )

    def describe(self) -> dict[str, Any]:
        def plain(family: Family) -> dict[str, Any]:
            return {"kind": family.kind} | {k: np.asarray(v).tolist() for k, v in asdict(family).items()}

        return {"kind": "spectral", "families": [[plain(family) for family in own] for own in self.families]}

    def functions(self, region: int) -> int:
        return sum(len(family.indices) for family in self.families[region])

    @cached_property
    def size(self) -> int:
        return self.columns(len(self.families) - 1).stop

    def columns(self, region: int) -> slice:
        start = self.unknowns * sum(map(self.functions, range(region)))
        return slice(start, start + self.unknowns * self.functions(region))

    def places(self, region: int, index: int) -> np.ndarray:
        """[unknowns, functions]: where one family's parameters stand among all."""
        counts = [self.unknowns * len(family.indices) for family in self.families[region]]
        start = self.columns(region).start + sum(counts[:index])
        return start + np.arange(counts[index]).reshape(self.unknowns, -1)

    def with_families(self, families: list[list[Family]]) -> SpectralModel:
        return replace(self, families=tuple(map(tuple, families)))

    def with_added(self, added: Sequence[Sequence[Family]]) -> SpectralModel:
        """`added` holds further families for each region."""
        return self.with_families([[*own, *more] for own, more in zip(self.families, added, strict=True)])

    def carried_to(self, larger: SpectralModel, parameters: np.ndarray) -> np.ndarray:
        """The same function in a model whose families extend these, in the same order."""
        carried = np.zeros(larger.size)
        for region, own in enumerate(self.families):
            for index, family in enumerate(own):
                kept = larger.families[region][index].places_of(family)
                carried[larger.places(region, index)[:, kept]] = parameters[self.places(region, index)]
        return np.r_[carried, parameters[self.size :]]

    @cached_property
    def products(self) -> list[list[_Product]]:
        return [
            [_Product(f, frame) for f in own] for own, frame in zip(self.families, self.frames, strict=True)
        ]

    def matrices(self, region: int, parameters: np.ndarray) -> list[np.ndarray]:
        start = self.columns(region).start
        return [
            p.matrix(parameters[self.places(region, k) - start]) for k, p in enumerate(self.products[region])
        ]

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        space, total = JetSpace.covering([], points.shape[1]), 0
        for product, matrix in zip(self.products[region], self.matrices(region, parameters), strict=True):
            left, right = product.tables(space, points, xp)
            total += ((left[:, 0] @ matrix).reshape(len(points), self.unknowns, -1) * right).sum(axis=2)
        return total

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        if len(space) == 1:
            return self.values(region, parameters, points, np)[:, None]
        return self.bind(region, space, points).jets(parameters)

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> _BoundBasis:
        return _BoundBasis(self, region, space, points)


class _BoundBasis:
    def __init__(self, model: SpectralModel, region: int, space: JetSpace, points: np.ndarray) -> None:
        self._model, self._region, self._space, self._points = model, region, space, points
        self._products = model.products[region]
        self._leibniz = np.zeros((len(space),) * 3)
        for alpha, terms in enumerate(space.leibniz):
            for binomial, beta, rest in terms:
                self._leibniz[alpha, beta, rest] = binomial
        self._entries = len(space) * sum(len(p.left) + len(p.right) for p in self._products)
        self._kept = self._tables(slice(None)) if 0 < self._entries * len(points) <= _KEPT_ENTRIES else None

    def _tables(self, points: slice) -> list[tuple[np.ndarray, np.ndarray]]:
        return [product.tables(self._space, self._points[points]) for product in self._products]

    def _chunks(
        self, points: slice, entries: int
    ) -> Iterator[tuple[slice, list[tuple[np.ndarray, np.ndarray]]]]:
        """A few points at a time, counted from the first of `points`, with their tables."""
        size = max(_CHUNK_ENTRIES // entries, 64)
        for start in range(points.start, points.stop, size):
            beat()
            part = slice(start, min(start + size, points.stop))
            tables = [(a[part], b[part]) for a, b in self._kept] if self._kept else self._tables(part)
            yield slice(part.start - points.start, part.stop - points.start), tables

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        matrices, channels = self._model.matrices(self._region, parameters), len(self._space)
        jets = np.zeros((len(self._points), channels, self._model.unknowns))
        for part, tables in self._chunks(
            slice(0, len(jets) * parameters.any()), self._entries * self._model.unknowns
        ):
            for (left, right), matrix in zip(tables, matrices, strict=True):
                summed = (left.reshape(-1, len(matrix)) @ matrix).reshape(len(left), -1, right.shape[2])
                pairs = (summed @ right.transpose(0, 2, 1)).reshape(len(left), channels, -1, channels)
                jets[part] += np.tensordot(pairs, self._leibniz, ([1, 3], [1, 2])).transpose(0, 2, 1)
        return jets

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(cotangents), len(parameters)))
        start = self._model.columns(self._region).start
        firsts = [self._model.places(self._region, k)[:, 0] - start for k in range(len(self._products))]
        for part, tables in self._chunks(points, max(self._entries, len(parameters))):
            for unknown in np.flatnonzero(cotangents[part].any(axis=(0, 1))):
                mixing = np.tensordot(cotangents[part, :, unknown], self._leibniz, 1)
                for product, (left, right), first in zip(self._products, tables, firsts, strict=True):
                    pairs = (left.transpose(0, 2, 1) @ (mixing @ right)).reshape(len(left), -1)
                    used = pairs.take(product.i * len(product.right) + product.j, axis=1)
                    rows[part, first[unknown] : first[unknown] + used.shape[1]] = used
        return rows
