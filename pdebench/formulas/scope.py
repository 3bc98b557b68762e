"""Formulas as symbolic expressions in coordinates, unknowns and their derivatives."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.calculus import MAX_NODES, derivative
from pdebench.formulas.interpreter import Function, Interpreter, describe_shape, shape_of
from pdebench.formulas.symbolic import Expr, apply, constant, leaves, normal, symbol, walk
from pdebench.formulas.syntax import Call, Formula, Tree, canonical_name

MAX_ORDER = 8
Guard = Callable[[Expr, Expr], None]  # refuses to have an expression differentiated in a variable


def _each(function: Callable[..., Expr], *values: Any) -> Any:
    return np.frompyfunc(function, len(values), 1)(*values)


class SymbolicScope(Interpreter):
    """Values are `Expr`s, or NumPy arrays of them. Each coordinate is the symbol of its name."""

    def __init__(
        self,
        definitions: Mapping[str, Formula],
        coordinates: Sequence[str] = (),
        variables: Mapping[str, Any] | None = None,
        guard: Guard | None = None,
    ) -> None:
        self._guard, self.coordinates = guard, tuple(map(canonical_name, coordinates))
        self._space = [symbol(name) for name in self.coordinates]
        self._spent = 0  # operations, on the formula at hand
        super().__init__(definitions, {axis.payload: axis for axis in self._space} | dict(variables or {}))

    def with_variables(self, **variables: Any) -> SymbolicScope:
        """These names take precedence over definitions."""
        return SymbolicScope(self.definitions, self.coordinates, self.variables | variables, self._guard)

    def with_normal(self, sign: int = 1) -> SymbolicScope:
        return self.with_variables(normal=np.array([sign * normal(axis) for axis in range(len(self._space))]))

    def scalar(self, formula: Formula) -> Expr:
        value = self.value(formula)
        if shape_of(value):
            raise InputError(f"'{formula}' is {describe_shape(shape_of(value))}, but must be a scalar")
        return value

    def mixed_derivative(self, expression: Expr, orders: Sequence[int], names: Sequence[str]) -> Expr:
        steps = [symbol(name) for name, order in zip(names, orders, strict=True) for _ in range(order)]
        self._spent = 0
        return reduce(self._differentiate, steps, expression)

    def value_of_tree(self, tree: Tree) -> Any:
        if self._guard:  # it searches the whole domain, which a formula past the limit must not wait for
            self._unguarded.value_of_tree(tree)
        self._spent = 0
        return super().value_of_tree(tree)

    @cached_property
    def _unguarded(self) -> SymbolicScope:
        return SymbolicScope(self.definitions, self.coordinates, self.variables)

    def _afford(self, operations: int) -> None:
        self._spent += operations
        if self._spent > MAX_NODES:
            raise InputError(
                f"the formula takes over {MAX_NODES:,} operations, with its vectors and derivatives written "
                "out; simplify it"
            )

    def _literal(self, number: float) -> Expr:
        return constant(number)

    def _operate(self, operation: str, *arguments: Any) -> Any:
        self._afford(math.prod(np.broadcast_shapes(*map(shape_of, arguments))))
        with np.errstate(all="ignore"):
            return _each(partial(apply, operation), *arguments)

    def _reduce(self, operation: str, array: Any) -> Expr:
        self._afford(np.size(array))
        return reduce(partial(apply, operation), np.ravel(array))

    def _known(self, value: Expr) -> float | None:
        return value.payload if value.is_constant else None

    def _lookup(self, name: str) -> Any:
        if name in self.variables or name in self.definitions:
            return super()._lookup(name)
        if name == "normal":
            raise InputError("'normal' and 'dn' exist only on boundaries and interfaces")
        if name == "manufactured":
            raise InputError("'manufactured' must be the whole right side of an equation")
        for unknown, value in self.variables.items():
            is_field = getattr(value, "operation", "") == "field"
            if is_field and name == f"d{unknown}":
                raise InputError(
                    f"unknown name '{name}'. Write a derivative as {unknown}_{value.payload.variables[-1]}"
                )
            if is_field and name.startswith(f"{unknown}_"):
                axes = _split(name[len(unknown) + 1 :].replace("_", ""), value.payload.variables)
                if axes:
                    return reduce(self._differentiate, map(symbol, axes), value)
        return super()._lookup(name)

    def _functions(self) -> dict[str, Function]:
        return super()._functions() | {
            "diff": (self._diff, 2, 3),
            "grad": (self._grad, 1, 1),
            "div": (self._div, 1, 1),
            "lap": (lambda value: self._div(self._grad(value)), 1, 1),
            "dn": (self._dn, 1, 1),
        }

    def _differentiate(self, value: Any, variable: Expr, along_normal: bool = False) -> Any:
        entries = np.ravel(value)
        if variable in self._space and not along_normal and leaves(entries, "normal"):
            raise InputError("the normal has no derivative along a surface; differentiate before 'dn'")
        for entry in entries:
            self._afford(2 * len(walk([entry])))  # the chain rule takes a product and a sum for each
        for entry in entries if self._guard else ():
            self._guard(entry, variable)  # type: ignore[misc]
        result = _each(lambda entry: derivative(entry, variable), value)
        if any(sum(leaf.payload.orders) > MAX_ORDER for leaf in leaves(np.ravel(result), "field")):
            raise InputError(f"derivatives are limited to order {MAX_ORDER}")
        return result

    def _diff(self, value: Any, variable: Any, order: Any = None) -> Any:
        axes = [*self._space, *([symbol("t")] if self.variables.get("t") is symbol("t") else [])]
        if not any(variable is axis for axis in axes):
            raise InputError(f"diff's second argument must be one of: {', '.join(a.payload for a in axes)}")
        count = 1 if order is None else None if shape_of(order) else self._known(order)
        if count is None or count not in range(MAX_ORDER + 1):
            raise InputError(f"diff's order must be a whole number up to {MAX_ORDER}")
        return reduce(self._differentiate, [variable] * int(count), value)

    def _grad(self, value: Any, along_normal: bool = False) -> np.ndarray:
        if len(shape_of(value)) > 1 or not self._space:
            raise InputError("'grad' takes a scalar or a vector that varies in space")
        return np.stack([np.array(self._differentiate(value, x, along_normal)) for x in self._space], -1)

    def _div(self, value: Any) -> Any:
        if shape_of(value)[-1:] != (len(self._space),):
            wanted = describe_shape((len(self._space),))
            raise InputError(f"'div' takes {wanted} or a matrix, not {describe_shape(shape_of(value))}")
        terms = [self._differentiate(value[..., axis], x) for axis, x in enumerate(self._space)]
        return reduce(partial(self._operate, "add"), terms)

    def _dn(self, value: Any) -> Any:
        # The normal is constant along itself, so dn(dn(u)) is the second derivative in that direction.
        return self._dot(self._grad(value, along_normal=True), self._lookup("normal"))


class InterfaceScope(SymbolicScope):
    """Between two regions, each with its own unknowns and definitions.

    `sign` is -1 where the normals to be supplied point from the second region into the first.
    """

    def __init__(self, first: SymbolicScope, second: SymbolicScope, sign: int = 1) -> None:
        self._sides = (first.with_normal(sign), second.with_normal(sign))
        super().__init__({}, first.coordinates, self._sides[0].variables)

    def _lookup(self, name: str) -> Any:
        owners = [side for side in self._sides if name in side.definitions] or self._sides
        first, second = owners[0]._lookup(name), owners[-1]._lookup(name)
        if not np.array_equal(first, second):
            raise InputError(
                f"'{name}' differs across the interface; put it inside jump(), average(), first() or second()"
            )
        return first

    def _call(self, call: Call) -> Any:
        weights = {"jump()": (-1, 1), "average()": (0.5, 0.5), "first()": (1, 0), "second()": (0, 1)}
        if call.function not in weights:
            return super()._call(call)
        if len(call.arguments) != 1:
            raise InputError(f"'{call.function[:-2]}' takes 1 argument, not {len(call.arguments)}")
        terms = [
            self._operate("multiply", weight, side.value_of_tree(call.arguments[0]))
            for weight, side in zip(weights[call.function], self._sides, strict=True)
            if weight
        ]
        return reduce(partial(self.elementwise, "add"), terms)


def _split(letters: str, names: Sequence[str], room: int = 2 * MAX_ORDER) -> list[str] | None:
    """`letters` as a run of `names`, longest first: 'xxt' is x, x, t."""
    if not letters:
        return []
    for name in sorted(names, key=len, reverse=True):
        bare = name.replace("_", "")
        if room and bare and letters.startswith(bare):
            rest = _split(letters[len(bare) :], names, room - 1)
            if rest is not None:
                return [name, *rest]
    return None
