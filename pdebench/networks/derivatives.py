"""The partial derivatives of any JAX function of one point, by nested forward mode or by Taylor mode."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.jet import jet
from scipy.special import factorial

from pdebench.formulas.jets import JetSpace, Orders

Function = Callable[[Any], Any]

_MOST_NESTED = 4  # each further level triples the trace. Taylor mode grows slowly, but knows fewer operations


def jets_of(function: Function, space: JetSpace, point: Any) -> Any:
    """[derivatives, outputs], in the leading entries of the point.

    Derivatives of one pattern, such as u_xx and u_yy, are one trace under vmap, which shortens compiling.
    """
    found: dict[Orders, Any] = {}
    for pattern, axes in _highest(space).items():
        directions = np.eye(len(point))[np.array(axes, int)]
        table = _nested_table if sum(pattern) <= _MOST_NESTED else _taylor_table
        along = jax.vmap(partial(table, function, pattern, point))(directions)
        for row, own in enumerate(axes):
            for counts, values in along.items():
                orders = np.zeros(len(space.indices[0]), int)
                orders[list(own)] = counts
                found.setdefault(tuple(orders.tolist()), values[row])
    return jnp.stack([found[orders] for orders in space.indices])


def _highest(space: JetSpace) -> dict[Orders, list[Orders]]:
    """The derivatives that lie below no other: by their orders, the axes that have them."""
    patterns = defaultdict(list)
    for orders in space.indices:
        if np.greater_equal(space.indices, orders).all(axis=1).sum() == 1:
            axes = sorted(np.flatnonzero(orders).tolist(), key=orders.__getitem__)
            patterns[tuple(orders[axis] for axis in axes)].append(tuple(axes))
    return patterns


def _nested_table(function: Function, pattern: Orders, point: Any, directions: Any) -> dict[Orders, Any]:
    """Every derivative up to so many along each direction."""

    def table(point: Any) -> dict[Orders, Any]:
        return {(0,) * len(pattern): function(point)}

    raised: Function = table
    for place, count in enumerate(pattern):
        for _ in range(count):
            raised = partial(_raised, raised, place, directions[place])
    return raised(point)


def _raised(table: Function, place: int, direction: Any, point: Any) -> dict[Orders, Any]:
    values, slopes = jax.jvp(table, (point,), (direction,))
    return {(*k[:place], k[place] + 1, *k[place + 1 :]): own for k, own in slopes.items()} | values


def _taylor_table(function: Function, pattern: Orders, point: Any, directions: Any) -> dict[Orders, Any]:
    """The same from Taylor series along several lines (Griewank, Utke and Walther, Math. Comp. 69, 2000)."""
    order = sum(pattern)
    every = np.array([*itertools.product(range(order + 1), repeat=len(pattern))])
    lines = every[every.sum(axis=1) == order] / order

    def series(line: Any) -> Any:
        value, slopes = jet(function, (point,), ([line, *[jnp.zeros_like(line)] * (order - 1)],))
        return [value, *slopes]

    found: dict[Orders, Any] = {}
    for k, along in enumerate(jax.vmap(series)(lines @ directions)):
        own = every[every.sum(axis=1) == k]
        multinomials = factorial(k) * np.prod(lines[:, None] ** own / factorial(own), axis=2)
        found |= dict(zip(map(tuple, own.tolist()), np.linalg.pinv(multinomials) @ along, strict=True))
    return {counts: own for counts, own in found.items() if np.less_equal(counts, pattern).all()}
