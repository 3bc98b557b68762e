"""The names in a problem file, and its equations read into conditions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.formulas.interpreter import describe_shape, shape_of
from pdebench.formulas.scope import Guard, SymbolicScope
from pdebench.formulas.symbolic import ZERO, Expr, Field, field, leaves, symbol
from pdebench.formulas.syntax import canonical_name, parse_equation
from pdebench.problems.keys import ProblemKeys, RegionKeys
from pdebench.problems.problem import Condition, with_solution


class Statements:
    """Reads the formulas of one file, each in the scope of its region."""

    def __init__(self, keys: ProblemKeys) -> None:
        self.keys = keys
        self.regions = keys.regions or {"domain": RegionKeys()}
        self.coordinates = tuple(map(canonical_name, keys.coordinates))
        self.unknowns = tuple(map(canonical_name, keys.unknowns))
        self.variables = (*self.coordinates, "t") if keys.time else self.coordinates
        self.inferred = tuple(map(canonical_name, keys.infer))
        self._check_names()
        self.guard([None] * len(self.regions))
        self.shared = self._scope(keys.define, 0)
        self._check_definitions()

    def guard(self, guards: Sequence[Guard | None]) -> None:
        """By region: what has to pass before anything is differentiated."""
        self._guards = guards
        self.scopes = tuple(self.scope(region) for region in range(len(self.regions)))

    def scope(self, region: int, **variables: Expr) -> SymbolicScope:
        own = list(self.regions.values())[region].define
        return self._scope(self.keys.define | own, region).with_variables(**variables)

    def field(self, unknown: int, tag: int, orders: Iterable[int] | None = None) -> Expr:
        return field(Field(unknown, tag, tuple(orders or [0] * len(self.variables)), self.variables))

    def conditions(self, texts: list[str], key: str, scope: SymbolicScope) -> tuple[Condition, ...]:
        found = []
        for index, text in enumerate(texts):
            with located(f"{key}[{index}] '{text:.200}'"):
                residuals = [entry for entry in self._residuals(text, scope) if entry is not ZERO]
                if not residuals or not all(leaves([residual], "field") for residual in residuals):
                    raise InputError(f"it says nothing about the unknowns ({', '.join(self.unknowns)})")
            found += [Condition(f"{key}[{index}]", text, residual) for residual in residuals]
        return tuple(found)

    def known(self, formula: object, region: int) -> Expr:
        """A formula in the variables alone."""
        value = self.scopes[region].scalar(formula)  # type: ignore[arg-type]
        if {*leaves([value], "field", "symbol")} - {*map(symbol, self.variables)}:
            raise InputError(f"'{formula}' may depend only on {', '.join(self.variables)} and constants")
        return value

    def part_name(self, name: str, region: int) -> str:
        return f"{name}_{list(self.regions)[region]}" if len(self.regions) > 1 else name

    def check_unknown(self, name: str) -> int:
        if canonical_name(name) not in self.unknowns:
            raise InputError(f"'{name}' is not an unknown. {suggestion(name, self.unknowns)}")
        return self.unknowns.index(canonical_name(name))

    @cached_property
    def exact(self) -> tuple[tuple[Expr, ...], ...] | None:
        if not (self.keys.exact or any(region.exact for region in self.regions.values())):
            return None
        solutions = []
        for index, (name, region) in enumerate(self.regions.items()):
            with located(f"regions.{name}.exact" if region.exact else "exact"):
                given = {self.check_unknown(u): f for u, f in (self.keys.exact | region.exact).items()}
                if missing := [u for k, u in enumerate(self.unknowns) if k not in given]:
                    raise InputError(f"no formula for {missing[0]} in '{name}'; give all of them or none")
                solutions.append(tuple(self.known(given[k], index) for k in range(len(self.unknowns))))
        return tuple(solutions)

    def _scope(self, definitions: dict, region: int) -> SymbolicScope:
        symbols = {name: symbol(name) for name in (*self.variables, *self.inferred)}
        fields = {name: self.field(unknown, region) for unknown, name in enumerate(self.unknowns)}
        return SymbolicScope(definitions, self.coordinates, symbols | fields, self._guards[region])

    def _residuals(self, text: str, scope: SymbolicScope) -> list[Expr]:
        left_tree, right_tree = parse_equation(text)
        left = scope.value_of_tree(left_tree)
        if right_tree == "manufactured":
            return [entry - self._manufactured(entry) for entry in np.ravel(left)]
        right = scope.value_of_tree(right_tree)
        if shape_of(left) != shape_of(right) and not (left is ZERO or right is ZERO):
            shapes = describe_shape(shape_of(left)), describe_shape(shape_of(right))
            raise InputError("its left side is {} but its right side is {}".format(*shapes))
        return list(np.ravel(scope.elementwise("subtract", left, right)))

    def _manufactured(self, left: Expr) -> Expr:
        exact = self.exact
        if exact is None:
            raise InputError("'manufactured' needs the solution; add 'exact', or write the right side out")
        if {*leaves([left], "symbol")} & {*map(symbol, self.inferred)}:
            raise InputError("'manufactured' cannot use a constant in 'infer'; write the right side out")
        for unknown, region, orders, _ in (leaf.payload for leaf in leaves([left], "field")):
            self.scopes[region].mixed_derivative(exact[region][unknown], orders, self.variables)
        return with_solution(left, lambda region, unknown: exact[region][unknown])

    def _check_names(self) -> None:
        fixed = [*self.variables, *self.unknowns, *self.inferred]
        for region in self.regions.values():
            names = Counter([*fixed, *map(canonical_name, self.keys.define | region.define)])
            for name, count in names.items():
                if not name.isidentifier() or name in ("normal", "manufactured", "and", "or", "not"):
                    reason = "is reserved" if name.isidentifier() else "is no name"
                    raise InputError(f"'{name}' {reason}; use another word of letters, digits and '_'")
                if count > 1:
                    raise InputError(
                        f"'{name}' is named twice among coordinates, time, unknowns, infer and define; "
                        "rename one"
                    )

    def _check_definitions(self) -> None:
        """Unused ones too. A shared definition may use names that only some regions have."""
        scopes = [scope.with_normal() for scope in self.scopes]
        for name in dict.fromkeys(name for scope in scopes for name in scope.definitions):
            faults = []
            owners = [scope for scope in scopes if name in scope.definitions]
            for scope in owners:
                try:
                    scope.value(name)
                except InputError as fault:
                    faults.append(fault)
            if len(faults) == len(owners):
                raise faults[0]
