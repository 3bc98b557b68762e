"""The equations with their coefficients frozen at points, as they act on plane waves."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.structure import structure_of
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw

_POINTS, _USUAL = 64, 0.8
_WAVENUMBERS = np.r_[0, np.logspace(-1, 4, 31)]  # times the extent


class Symbol(NamedTuple):
    slopes: np.ndarray  # [points, conditions, unknowns, derivatives]
    orders: np.ndarray  # [derivatives, variables]

    @classmethod
    def of(cls, equations: Equations, terms: Terms, fit: Fit, cloud: Cloud) -> "Symbol":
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

    A steady diffusion or plate gets those with which it would relax. None if there are no such.
    """
    problem, (slopes, orders) = equations.problem, symbol
    unknowns, is_used = slopes.shape[2], slopes.any(axis=(0, 1, 2))
    if problem.time:
        order = int(orders[is_used, -1].max(initial=0))
        factors = slopes[..., (orders[:, -1] == order) & (orders.sum(axis=1) == order)].sum(axis=3)
        return (factors, order) if order and slopes.shape[1] == unknowns else None
    structure = structure_of(problem.interiors[region], unknowns)
    if not structure or any(structure.lags) or any(drop < 2 or drop % 2 for drop in structure.drops):
        return None
    factors = np.zeros(slopes.shape[:3])
    for equation, (lead, drop) in enumerate(zip(structure.leads, structure.drops, strict=True)):
        leading = slopes[:, equation, lead][:, orders.max(axis=1) == drop]
        if leading.size == 0 or (leading.min(axis=1) * leading.max(axis=1) < 0).any():  # a wave equation
            return None
        factors[:, equation, lead] = (-1) ** (drop // 2) * np.sign(leading.sum(axis=1))
    return factors, 1


class Excitation(NamedTuple):
    """Without it every disturbance dies away, and a solution is both stable and isolated."""

    rate: float  # the fastest growth of any plane wave
    wavenumber: float  # of the shortest wave that grows
    usual_rate: float  # the same for a good part of the domain, and not just for a front
    usual_wavenumber: float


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
        if not (found := inertia(equations, region, symbol)) or not np.linalg.det(found[0]).all():
            continue
        sizes = np.tile(_WAVENUMBERS / equations.frames[region].half[:space].max(), space)
        waves = np.eye(space, len(problem.variables)).repeat(len(_WAVENUMBERS), axis=0) * sizes[:, None]
        matrices = -np.linalg.solve(found[0][:, None], symbol.on(1j * waves[None]))
        values = matrices[..., 0] if matrices.shape[-1] == 1 else np.linalg.eigvals(matrices)
        roots = values ** (1 / found[1])
        rates = np.where(roots.real > 1e-6 * np.abs(roots), roots.real, 0).max(axis=2)
        shortest = np.where(rates > 0, np.roll(sizes, -1) + sizes * (np.roll(sizes, -1) == 0), 0).max(axis=1)
        by_point = np.c_[rates.max(axis=1), shortest]
        most = np.maximum(most, np.quantile(by_point, [1, _USUAL], axis=0).ravel())
    return Excitation(*most.tolist())


def _wall_gain(symbol: Symbol, normals: np.ndarray) -> float:
    """The h of a condition dn(u) = h u, where it is positive: such a wall feeds a disturbance."""
    first = symbol.orders.sum(axis=1) == 1
    outward = (
        symbol.slopes[..., first] @ (normals @ symbol.orders[first, : normals.shape[1]].T)[:, None, :, None]
    )[..., 0]
    return float(np.max(-symbol.slopes[..., 0] / np.where(outward == 0, np.inf, outward), initial=0))
