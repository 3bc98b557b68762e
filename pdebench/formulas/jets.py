"""A value together with its partial derivatives, carried through a computation in one pass.

A jet is a list with one array for each multi-index of its space. None stands for zero. This is
Taylor-mode differentiation (Griewank and Walther, Evaluating Derivatives, chapter 13).
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Orders = tuple[int, ...]
Jet = list[Any]


def _below(orders: Orders) -> Iterable[Orders]:
    return itertools.product(*(range(order + 1) for order in orders))


def _sum(terms: list[Any]) -> Any:
    return sum(terms[1:], terms[0]) if terms else None


@dataclass(frozen=True)
class JetSpace:
    """Multi-indices, lowest first. With each one come all that lie below it."""

    indices: tuple[Orders, ...]

    @classmethod
    def covering(cls, wanted: Iterable[Orders], dimension: int) -> JetSpace:
        closed = {lower for orders in [(0,) * dimension, *wanted] for lower in _below(orders)}
        return cls(tuple(sorted(closed, key=lambda orders: (sum(orders), orders))))

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def order(self) -> int:
        return sum(self.indices[-1])

    @cached_property
    def leibniz(self) -> list[list[tuple[int, int, int]]]:
        """For each α, the terms (binomial, place of β, place of α - β) of the product rule."""
        place = {orders: k for k, orders in enumerate(self.indices)}
        return [
            [
                (
                    math.prod(map(math.comb, alpha, beta, strict=True)),
                    place[beta],
                    place[tuple(a - b for a, b in zip(alpha, beta, strict=True))],
                )
                for beta in _below(alpha)
            ]
            for alpha in self.indices
        ]

    def product(self, a: Jet, b: Jet) -> Jet:
        return [
            _sum([a[i] * b[j] if n == 1 else n * a[i] * b[j] for n, i, j in terms if _both(a[i], b[j])])
            for terms in self.leibniz
        ]

    def compose(self, derivatives: Sequence[Any], inner: Jet) -> Jet:
        """f(inner), given f, f', f'', ... at inner's value: f's Taylor series in inner's increment."""
        increment = [None, *inner[1:]]
        terms: list[list[Any]] = [[derivatives[0]], *([] for _ in self.indices[1:])]
        power = increment
        for k in range(1, self.order + 1):
            if k > 1:
                power = self.product(power, [None if part is None else part / k for part in increment])
            for channel, part in zip(terms, power, strict=True):
                if part is not None:
                    channel.append(derivatives[k] * part)
        return [_sum(channel) for channel in terms]


def _both(a: Any, b: Any) -> bool:
    return a is not None and b is not None


def add(a: Jet, b: Jet, sign: int = 1) -> Jet:
    signed = b if sign == 1 else [None if part is None else -part for part in b]
    return [_sum([part for part in pair if part is not None]) for pair in zip(a, signed, strict=True)]


def filled(jet: Jet, xp: Any) -> Jet:
    """With its zeros written out."""
    return [xp.zeros_like(jet[0]) if part is None else part for part in jet]


def side_by_side(jets: list[Jet], xp: Any) -> Jet:
    return [xp.concatenate(parts, axis=-1) for parts in zip(*(filled(jet, xp) for jet in jets), strict=True)]
