"""The size of each unknown on each patch, from which rows of any equation and any units get their weights.

A row is divided by the size of its terms. With the sizes chosen here, the sum of squares is the energy of
the misfit, whatever the materials' contrast and the patches' size.
"""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.structure import Structure
from pdebench.bases import legendre
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw

_SOFTEST = 1e-7


class Sizes(NamedTuple):
    """By patch."""

    units: np.ndarray  # [patches, unknowns]: the change of each unknown that a misfit of 1 stands for
    softness: np.ndarray  # the least stiffness of a system over its greatest, as μ / λ is for rubber
    layers: np.ndarray  # the wavenumber of the thinnest layer that the equations allow
    wavenumbers: np.ndarray  # the same, as far as the patch can show it
    widths: np.ndarray  # across the frame's narrowest side
    terms: np.ndarray  # [patches, equations]: the size of each equation's terms


def region_factors(equations: Equations, offsets: np.ndarray, constants: np.ndarray) -> np.ndarray:
    """[regions, unknowns]: k^(−1/2), where the interface conditions show each region's stiffness k."""
    problem, unknowns = equations.problem, len(offsets)
    links: list[list[tuple[np.ndarray, float]]] = [[] for _ in offsets]
    for terms in equations.terms:
        regions = [side.region for side in terms.part.sides]
        if len(set(regions)) < 2:
            continue
        cloud = terms.part.sample(8, fixed_draw)
        values = problem.on(cloud) | dict(zip(terms.constants, constants, strict=True))
        values |= {f: 0.0 if any(f.payload.orders) else offsets[f.payload.unknown] for f in terms.fields}
        gains = np.zeros((2, len(terms.slopes), unknowns))
        for condition, slopes in enumerate(terms.slopes):
            highest = max(sum(leaf.payload.orders) for leaf in slopes if leaf.operation == "field")
            sizes = np.abs(evaluate_columns(slopes.values(), values, len(cloud))).mean(axis=0)
            for leaf, size in zip(slopes, sizes, strict=True):
                if leaf.operation == "field" and sum(leaf.payload.orders) == highest:
                    gains[terms.side_of[leaf.payload.region], condition, leaf.payload.unknown] += size
        step = np.diff(np.eye(len(equations.regions))[regions], axis=0)[0]
        for own, ratios in zip(links, np.log(gains[0] / gains[1]).T, strict=True):
            if len(ratios := ratios[np.isfinite(ratios)]):
                own.append((step, (ratios.min() + ratios.max()) / 2))
    logs = np.zeros((len(equations.regions), unknowns))
    for unknown, own in enumerate(links):
        if own:
            logs[:, unknown] = np.linalg.lstsq([row for row, _ in own], [log for _, log in own])[0]
    return np.exp(logs - logs.max(axis=0))


def patch_sizes(
    slopes: np.ndarray, axes: np.ndarray, scales: np.ndarray, structure: Structure, degree: int, order: int
) -> Sizes:
    """From `slopes` [patches, equations, unknowns, derivatives, points], and each unknown's `scales`."""
    dimension = axes.shape[1]
    derivatives = legendre.indices(order, dimension)
    orders, few = derivatives.sum(axis=1), slopes[..., :: max(slopes.shape[-1] // 12, 1)]
    in_frame = legendre.chain_rule(axes, order).swapaxes(1, 2)[:, None, None] @ few
    gains = np.abs(in_frame).mean(axis=-1) @ (degree / 2) ** orders
    lags = np.array(structure.lags)
    # An unknown is no smaller than the size at which it matters. A pressure takes just that size.
    units = np.where(lags > 0, scales, np.maximum(scales, balancing(gains, scales)))
    matching = balancing(gains, units)
    units = np.where((lags > 0) & (matching > 0), matching, units)

    rows, columns = np.flatnonzero(np.equal(structure.drops, structure.order)), np.flatnonzero(lags == 0)
    softness = np.ones(len(axes))
    if min(len(rows), len(columns)) > 1:
        wave = np.prod(np.array([0.8, 0.6])[:dimension] ** derivatives, axis=1) * (orders == structure.order)
        symbol = (few.mean(axis=-1) @ wave * units[:, None])[:, rows][:, :, columns]
        symbol = np.nan_to_num(symbol / np.linalg.norm(symbol, axis=2, keepdims=True))
        values = np.linalg.svd(symbol, compute_uv=False)
        softness = np.clip(np.nan_to_num(4 * values[:, -1] / values[:, 0], nan=1), _SOFTEST, 1)

    own = np.abs(few[:, np.arange(len(lags)), structure.leads]).mean(axis=-1) @ (
        orders[:, None] == np.arange(order + 1)
    )
    ratios = (own[..., :-1] / own[..., -1:]) ** (1 / np.arange(order, 0, -1))
    layers = np.where(np.isfinite(ratios), ratios, 0).max(axis=(1, 2), initial=0)
    widths = 2 / np.linalg.norm(axes, axis=2).max(axis=1)
    return Sizes(
        units,
        softness,
        layers,
        np.minimum(layers, 2 * degree / widths),
        widths,
        (gains @ units[..., None])[..., 0] * softness[:, None],
    )


def balancing(gains: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each unknown, the least size at which it matches the largest other term of some equation."""
    others = ((gains * units[:, None])[:, :, None] * (1 - np.eye(units.shape[1]))).max(axis=3)
    sizes = np.where(gains > 0, others / gains, np.inf).min(axis=1)
    return np.where(np.isfinite(sizes), sizes, 0)
