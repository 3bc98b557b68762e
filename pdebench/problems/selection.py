"""Which points of the boundary each entry of `boundary` claims."""

from functools import partial

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.formulas.calculus import derivative
from pdebench.formulas.operations import TESTS
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.symbolic import ONE, ZERO, Expr, apply, evaluate_columns, leaves, symbol
from pdebench.formulas.syntax import canonical_name
from pdebench.geometry.layout import Keep, Layout
from pdebench.problems.loci import Span, through
from pdebench.problems.narrow_parts import mark_narrow_parts
from pdebench.problems.problem import Locus

# Shares of the domain's extent. `x = 0.333333333` finds a face, but `x < 0` must not move a junction.
_EQUAL, _ROUNDING = 1e-9, 4e-15


def spatial_test(text: object, scope: SymbolicScope, allowed: tuple[Expr, ...] = ()) -> Expr:
    test = scope.scalar(text)  # type: ignore[arg-type]
    for leaf in leaves([test], "symbol", "field"):
        if leaf not in allowed and leaf.payload not in scope.coordinates:
            raise InputError(f"'{text}' must depend on the coordinates alone: parts cannot move or change")
    if test.operation not in TESTS and not test.is_constant:
        raise InputError(f"'{text}' is not a test; compare two things, as in '{scope.coordinates[0]} < 1'")
    return test


class BoundarySelection:
    def __init__(
        self, wheres: list[str], periodic_axes: list[int], scope: SymbolicScope, layout: Layout
    ) -> None:
        self._axes = [symbol(name) for name in scope.coordinates]
        self._layout, self._domain = layout, layout.domain
        self._named = {name: symbol(f"(on {name})") for name in layout.boundary_names}
        self.seams = {axis: self._face(axis, self._domain.lower[axis]) for axis in periodic_axes}
        wrapped = [*self.seams.values(), *(self._face(axis, self._domain.upper[axis]) for axis in self.seams)]
        self._open = apply("not", sum(wrapped, ZERO))
        tests: dict[int, Expr] = {}
        self._inequalities: list[Expr] = []
        for index, where in enumerate(wheres):
            with located(f"boundary[{index}].where"):
                if where.strip().lower() != "rest":
                    tests[index] = self._open * self._test(where.strip(), scope)
        rest = self._open * apply("not", sum(tests.values(), ZERO))
        self.tests = [tests.get(index, rest) for index in range(len(wheres))]
        self.uncovered = self._open * apply("not", sum(self.tests, ZERO))
        with located("boundary"):
            mark_narrow_parts(layout, self._axes, self._inequalities, partial(self._hold, [*tests.values()]))

    def keep(self, test: Expr) -> Keep | None:
        return None if test is ONE else lambda points, names: self._hold([test], points, names)[:, 0]

    def locus(self, region: int, test: Expr, time: Span) -> Locus:
        """A region's boundary where the test holds."""
        return through(time, partial(self._layout.boundary, region, keep=self.keep(test)))

    def label(self, points: np.ndarray, names: np.ndarray) -> np.ndarray:
        """A number that differs between points that different sets of entries claim."""
        return self._hold(self.tests, points, names) @ (np.arange(1, len(self.tests) + 1) ** 3)

    def _hold(self, tests: list[Expr], points: np.ndarray, names: np.ndarray) -> np.ndarray:
        values = dict(zip(self._axes, points.T, strict=True))
        used = leaves(tests, "symbol")
        for name, flag in self._named.items():
            if flag in used:
                values[flag] = np.array([name in held for held in names], float)
        return evaluate_columns(tests, values, len(points)) != 0

    def _face(self, axis: int, position: float) -> Expr:
        return self._tolerant(apply("eq", self._axes[axis], position))

    def _test(self, where: str, scope: SymbolicScope) -> Expr:
        if where in self._named:
            return self._named[where]
        if where.lower() == "all":
            return ONE
        if where.isidentifier() and canonical_name(where) not in scope.definitions:
            hint = suggestion(where, ["all", "rest", *self._named])
            raise InputError(f"no shape is named '{where}'. {hint} Or give a test, such as 'x = 0'.")
        flags = {name: apply("ne", flag, 0.0) for name, flag in self._named.items()}
        free = {name: flag for name, flag in flags.items() if name not in scope.variables}
        return self._tolerant(spatial_test(where, scope.with_variables(**free), (*self._named.values(),)))

    def _tolerant(self, test: Expr) -> Expr:
        """Points of a curved surface satisfy its equation only up to rounding."""
        if test.operation in ("and", "or", "not"):
            return apply(test.operation, *map(self._tolerant, test.arguments))
        if test.operation not in TESTS:
            return test
        left, right = test.arguments
        if test.operation not in ("eq", "ne") and {*leaves([test], "symbol")} <= {*self._axes}:
            self._inequalities.append(test)
        gap, extents = left - right, self._domain.upper - self._domain.lower
        slopes = (
            size * apply("abs", derivative(gap, x)) for x, size in zip(self._axes, extents, strict=True)
        )
        slack = (_EQUAL if test.operation in ("eq", "ne") else _ROUNDING) * sum(slopes, ZERO) + 1e-15 * apply(
            "abs", left
        )
        if test.operation in ("eq", "ne"):
            return apply("le" if test.operation == "eq" else "gt", apply("abs", gap), slack)
        return apply(test.operation, gap, slack if test.operation in ("le", "gt") else -slack)
