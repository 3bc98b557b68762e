"""The equations with their coefficients frozen at points, as they act on plane waves."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.sizes import balancing
from pdebench.assembly.structure import structure_of
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw

_POINTS, _USUAL = 64, 0.8
_WAVENUMBERS = np.r_[0, np.logspace(-1, 4, 31)]  # times the extent


class Symbol(NamedTuple):
    slopes: np.ndarray  # [points, conditions, unknowns, derivatives]
    orders: np.ndarray  # [derivatives, variables]

    @classmethod
    def of(cls, equations: Equations, terms: Terms, fit: Fit, cloud: Cloud) -> Symbol:
        space, problem = equations.space, equations.problem
        slopes = np.zeros((len(cloud), len(terms.residuals), len(problem.unknowns), len(space)))
        for condition, leaf, slope in terms.slopes_at(
            problem.on(cloud) | terms.solution_at(fit, cloud.points)
        ):
            if leaf.operation == "field":
                slopes[:, condition, leaf.payload.unknown, space.indices.index(leaf.payload.orders)] = slope
        return cls(slopes, np.array(space.indices))

    def on(self, exponents: np.ndarray) -> np.ndarray:
        """[points, waves, conditions, unknowns], for exp(exponents · x) with [points, waves, variables]."""
        powers = np.prod(exponents[..., None, :] ** self.orders, axis=-1)
        return (self.slopes[:, None] @ powers[..., None, :, None])[..., 0]


def inertia(equations: Equations, region: int, symbol: Symbol) -> tuple[np.ndarray, int] | None:
    """The factors [points, equations, unknowns] of the highest derivative in time, and its order.

    A steady diffusion, plate or flow gets those with which it would relax, and a constraint such as
    div(v) = 0 gets zeros. None if there are no such.
    """
    problem, (slopes, orders) = equations.problem, symbol
    unknowns, is_used = slopes.shape[2], slopes.any(axis=(0, 1, 2))
    if problem.time:
        order = int(orders[is_used, -1].max(initial=0))
        factors = slopes[..., (orders[:, -1] == order) & (orders.sum(axis=1) == order)].sum(axis=3)
        return (factors, order) if order and slopes.shape[1] == unknowns else None
    structure = structure_of(problem.interiors[region], unknowns)
    if not structure:
        return None
    moving = [equation for equation, drop in enumerate(structure.drops) if drop >= 2 and drop % 2 == 0]
    if len(moving) != structure.lags.count(0):  # each multiplier has its constraint
        return None
    factors = np.zeros(slopes.shape[:3])
    for equation in moving:
        leading = slopes[:, equation][..., orders.max(axis=1) == structure.drops[equation]]
        # A constraint takes a velocity as its lead, and leaves that velocity's equation the pressure.
        lead = np.abs(leading).sum(axis=(0, 2)).argmax() if any(structure.lags) else structure.leads[equation]
        own = leading[:, lead]
        if own.size == 0 or (own.min(axis=1) * own.max(axis=1) < 0).any():  # a wave equation
            return None
        factors[:, equation, lead] = (-1) ** (structure.drops[equation] // 2) * np.sign(own.sum(axis=1))
    return factors, 1


class Excitation(NamedTuple):
    """Without it every disturbance dies away, and a solution is both stable and isolated."""

    rate: float  # the fastest growth of any plane wave
    wavenumber: float  # of the shortest wave that grows
    usual_rate: float  # the same for a good part of the domain, and not just for a front
    usual_wavenumber: float


def has_multiplier(equations: Equations) -> bool:
    """As a flow has its pressure."""
    unknowns = len(equations.problem.unknowns)
    return any(any(own.lags) for part in equations.problem.interiors if (own := structure_of(part, unknowns)))


def disturbance_scales(equations: Equations, fit: Fit) -> np.ndarray:
    """[regions, unknowns]. A parallel flow has no cross-flow and little pressure; a disturbance has."""
    scales = fit.units.scales.copy()
    for own, terms, frame in zip(scales, equations.terms, equations.frames, strict=False):
        if not (structure := structure_of(terms.part, len(own))) or not any(structure.lags):
            continue
        slopes, orders = Symbol.of(equations, terms, fit, terms.part.sample(_POINTS, fixed_draw))
        gains = np.abs(slopes).mean(axis=0) @ np.prod(frame.half**-orders, axis=1)
        is_constrained = gains[np.less(structure.drops, structure.order)].any(axis=0)
        own[is_constrained] = own[is_constrained].max(initial=0)
        own[:] = np.maximum(own, balancing(gains[None], own[None])[0] * np.greater(structure.lags, 0))
    return scales


def excitation(equations: Equations, fit: Fit) -> Excitation:
    problem, most = equations.problem, np.zeros(4)
    space = len(problem.coordinates)
    for terms in (own for own in equations.terms if own.part.kind in ("interior", "boundary")):
        if terms.part.kind == "boundary" and all(own.dirichlet for own in terms.part.conditions):
            continue
        cloud, region = terms.part.sample(_POINTS, fixed_draw), terms.part.sides[0].region
        symbol = Symbol.of(equations, terms, fit, cloud)
        symbol = symbol._replace(slopes=np.nan_to_num(symbol.slopes, posinf=0, neginf=0))
        if terms.part.kind == "boundary":
            gain = _wall_gain(symbol, cloud.normals)
            most = np.maximum(most, [np.inf, gain, np.inf, 0] if gain else 0)
            continue
        sizes = np.tile(_WAVENUMBERS / equations.frames[region].half[:space].max(), space)
        waves = np.eye(space, len(problem.variables)).repeat(len(_WAVENUMBERS), axis=0) * sizes[:, None]
        found = inertia(equations, region, symbol)
        if not found or (matrices := _evolution(found[0], symbol.on(1j * waves[None]))) is None:
            continue
        values = matrices[..., 0] if matrices.shape[-1] == 1 else np.linalg.eigvals(matrices)
        roots = values ** (1 / found[1])
        rates = np.where(roots.real > 1e-6 * np.abs(roots), roots.real, 0).max(axis=2)
        shortest = np.where(rates > 0, np.roll(sizes, -1) + sizes * (np.roll(sizes, -1) == 0), 0).max(axis=1)
        by_point = np.c_[rates.max(axis=1), shortest]
        most = np.maximum(most, np.quantile(by_point, [1, _USUAL], axis=0).ravel())
    return Excitation(*most.tolist())


def _evolution(mass: np.ndarray, symbols: np.ndarray) -> np.ndarray | None:
    """The matrices that give each wave's derivative in time, with the unknowns that have none eliminated.

    A multiplier cannot be eliminated, but does no work. So a flow gets the growth of its energy (Orr, 1907).
    """
    rows, columns = mass.any(axis=(0, 2)), mass.any(axis=(0, 1))
    mass = mass[:, rows][..., columns]
    if rows.sum() != columns.sum() or not mass.size or not np.linalg.det(mass).all():
        return None
    (a, b), (c, d) = ([symbols[..., r, :][..., k] for k in (columns, ~columns)] for r in (rows, ~rows))
    matrices = -np.linalg.solve(mass[:, None], a - b @ np.linalg.pinv(d) @ c if d.any() else a)
    return (matrices + matrices.conj().swapaxes(2, 3)) / 2 if d.size and not d.any() else matrices


def _wall_gain(symbol: Symbol, normals: np.ndarray) -> float:
    """The h of a condition dn(u) = h u, where it is positive: such a wall feeds a disturbance."""
    first = symbol.orders.sum(axis=1) == 1
    outward = (
        symbol.slopes[..., first] @ (normals @ symbol.orders[first, : normals.shape[1]].T)[:, None, :, None]
    )[..., 0]
    return float(np.max(-symbol.slopes[..., 0] / np.where(outward == 0, np.inf, outward), initial=0))
