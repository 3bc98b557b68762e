"""The orders of a region's equations, and the conditions that join two patches within it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import ZERO, Expr, Field, apply, field, normal, substitute
from pdebench.problems.problem import Condition, Part, Side

_ABSENT = -100  # the order of an unknown that an equation does not hold


@dataclass(frozen=True)
class Structure:
    """With degree p, unknown u has the degree p − lags[u], and equation e is tested up to p − drops[e].

    These are the weights of Douglis and Nirenberg, so a pressure lags by one.
    """

    lags: tuple[int, ...]
    drops: tuple[int, ...]
    leads: tuple[int, ...]  # the unknown that each equation is matched with

    @property
    def order(self) -> int:
        return max(self.drops)


def _orders(interior: Part, unknowns: int) -> np.ndarray:
    orders = np.full((len(interior.conditions), unknowns), _ABSENT)
    for row, condition in zip(orders, interior.conditions, strict=True):
        for leaf in condition.fields:
            row[leaf.payload.unknown] = max(row[leaf.payload.unknown], sum(leaf.payload.orders))
    return orders


def structure_of(interior: Part, unknowns: int) -> Structure | None:
    """None unless each equation can be matched with an unknown of its own.

    Method: Pryce, "A simple structural analysis method for DAEs", BIT 41, 2001.
    """
    orders = _orders(interior, unknowns)
    if len(orders) != unknowns:
        return None
    try:
        rows, leads = min_weight_full_bipartite_matching(csr_array(np.maximum(orders + 1, 0)), maximize=True)
    except ValueError:
        return None
    offsets = np.zeros(unknowns, int)
    for _ in range(unknowns + 1):
        highest = (orders + offsets[:, None]).max(axis=0)
        offsets = highest[leads] - orders[rows, leads]
    lags, drops = highest.max() - highest, highest.max() - offsets
    return Structure(tuple(lags.tolist()), tuple(drops.tolist()), tuple(leads.tolist()))


def joins(interior: Part, unknowns: int) -> tuple[Part, int]:
    """What makes the equations hold across a seam too, and how many of the conditions come before the fluxes.

    Each unknown's normal derivatives match up to two below its order, and so does each equation's flux.
    """
    side, variables = interior.sides[0], interior.conditions[0].fields[0].payload.variables
    beyond, orders = side.tag + 1, _orders(interior, unknowns).max(axis=0)
    steps = np.eye(len(variables), dtype=int)

    def across(expression: Expr) -> Expr:
        return substitute(
            expression, lambda e: field(e.payload._replace(region=beyond)) if e.operation == "field" else e
        )

    def jump(unknown: int, orders: np.ndarray) -> Expr:
        own = field(Field(unknown, side.tag, tuple(orders.tolist()), variables))
        return across(own) - own

    def normal_jump(unknown: int, orders: np.ndarray, more: int) -> Expr:
        terms = (
            normal(axis) * normal_jump(unknown, orders + step, more - 1) for axis, step in enumerate(steps)
        )
        return sum(terms, ZERO) if more else jump(unknown, orders)

    residuals = [normal_jump(u, 0 * steps[0], k) for u, order in enumerate(orders) for k in range(order - 1)]
    matched = len(residuals)
    for condition in interior.conditions:
        leading = {
            leaf.payload: (slope + across(slope)) / 2
            for leaf in condition.fields
            if 0 < sum(leaf.payload.orders) == orders[leaf.payload.unknown]
            for slope in [derivative(condition.residual, leaf)]
        }
        terms = [
            slope * share * normal(axis) * jump(term.unknown, term.orders - steps[axis])
            for term, slope in leading.items()
            for axis, share in _outer_derivatives(term, leading).items()
        ]
        residuals += [sum(terms, ZERO)] * bool(terms)
    conditions = tuple(Condition("seam", "", residual) for residual in residuals)
    return replace(
        interior, kind="interface", sides=(side, Side(beyond, side.region)), conditions=conditions
    ), matched


def _outer_derivatives(term: Field, leading: dict[Field, Expr]) -> dict[int, Expr | float]:
    """A mixed derivative is a divergence along either axis. The share that each is given.

    In a system the stiffer axis takes it. For elasticity that makes λ multiply the dilatation alone, as
    it does in the true traction, so a nearly incompressible material does not lock.
    """
    axes, order = np.flatnonzero(term.orders).tolist(), sum(term.orders)
    if len(axes) == 1 or len({other.unknown for other in leading}) == 1:
        return {axis: term.orders[axis] / order for axis in axes}
    stiffness = {
        axis: sum(
            (apply("abs", slope) for other, slope in leading.items() if other.orders[axis] == order), ZERO
        )
        + 1e-300
        for axis in axes
    }
    return {axis: own / sum(stiffness.values(), ZERO) for axis, own in stiffness.items()}


def has_mixed_derivatives(interior: Part) -> bool:
    return any(
        np.count_nonzero(leaf.payload.orders) > 1 for own in interior.conditions for leaf in own.fields
    )
