"""What names, operators, vectors and functions mean, whatever the values are made of."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.formulas.syntax import Call, Formula, Tree, canonical_name, parse

MAX_CHAIN = 140  # of definitions, each using the next; about as many fit on Python's stack
CONSTANTS = {"pi": math.pi, "e": math.e}
_UNARY = "sin cos tan asin acos atan sinh cosh tanh asinh exp log log10 sqrt abs sign floor erf erfc"

# A function's implementation, and its least and greatest number of arguments.
Function = tuple[Callable[..., Any], int, float]


def shape_of(value: Any) -> tuple[int, ...]:
    return getattr(value, "shape", ())


def describe_shape(shape: tuple[int, ...]) -> str:
    if len(shape) < 2:
        return f"a vector of {shape[0]}" if shape else "a scalar"
    return f"a {' by '.join(map(str, shape))} matrix"


class Interpreter(ABC):
    """Evaluates formulas, given named `definitions` (formulas, in any order) and `variables` (values)."""

    xp: Any = np  # holds vectors and matrices

    def __init__(self, definitions: Mapping[str, Formula], variables: Mapping[str, Any]) -> None:
        self.definitions = {canonical_name(name): formula for name, formula in definitions.items()}
        self.variables = {canonical_name(name): value for name, value in variables.items()}
        self._defined: dict[str, Any] = {}
        self._open: list[str] = []

    @abstractmethod
    def _operate(self, operation: str, *arguments: Any) -> Any:
        """An elementwise operation on scalars, or on arrays of one shape."""

    @abstractmethod
    def _reduce(self, operation: str, array: Any) -> Any:
        """All entries combined by add, multiply, min or max."""

    @abstractmethod
    def _known(self, value: Any) -> float | None:
        """The number that a scalar is, if it does not vary."""

    def _literal(self, number: float) -> Any:
        return number

    def _afford(self, operations: int) -> None:
        """Called before so many operations on entries. An array library takes them as one."""
        return

    def value(self, formula: Formula) -> Any:
        return self.value_of_tree(parse(formula))

    def value_of_tree(self, tree: Tree) -> Any:
        try:
            return self._evaluate(tree)
        except RecursionError:
            raise InputError(
                f"the definitions refer to one another too deeply, the limit being {MAX_CHAIN}; merge some"
            ) from None

    def number(self, formula: Formula) -> float:
        value = self.value(formula)
        number = None if shape_of(value) else self._known(value)
        if number is None or not math.isfinite(number):
            raise InputError(f"'{formula}' must be one finite number; build it from constants only")
        return number

    def _evaluate(self, tree: Tree) -> Any:
        if isinstance(tree, float):
            return self._literal(tree)
        return self._lookup(tree) if isinstance(tree, str) else self._call(tree)

    def _lookup(self, name: str) -> Any:
        if name in self.variables:
            return self.variables[name]
        if name in self.definitions:
            return self._definition(name)
        if name in CONSTANTS:
            return self._literal(CONSTANTS[name])
        hint = suggestion(name, [*self.variables, *self.definitions, "pi"])
        raise InputError(f"unknown name '{name}'. {hint} Or add it to 'define'.")

    def _definition(self, name: str) -> Any:
        if name in self._open:
            circle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise InputError(f"the definitions go round in a circle: {circle}")
        if name not in self._defined:
            if len(self._open) == MAX_CHAIN:
                raise RecursionError
            self._open.append(name)
            try:
                with located(f"define.{name}"):
                    self._defined[name] = self._evaluate(parse(self.definitions[name]))
            finally:
                self._open.pop()
        return self._defined[name]

    def _call(self, call: Call) -> Any:
        if call.function.endswith("()"):
            name, functions = call.function[:-2], self._functions()
            if name not in functions:
                raise InputError(self._no_such_function(name))
            function, least, most = functions[name]
            if not least <= len(call.arguments) <= most:
                wanted = least if least == most else f"{least} or more" if most > 3 else f"{least} to {most}"
                raise InputError(f"'{name}' takes {wanted} argument(s), not {len(call.arguments)}")
            return function(*map(self._evaluate, call.arguments))
        arguments = [self._evaluate(argument) for argument in call.arguments]
        if call.function == "vector":
            return self._vector(arguments)
        if call.function == "index":
            return reduce(self._index, arguments)
        if call.function != "chain":
            return self.elementwise(call.function, *arguments)
        result = arguments[0]
        for operator, argument in zip(call.operators, arguments[1:], strict=True):
            result = self.elementwise(operator, result, argument)
        return result

    def _no_such_function(self, name: str) -> str:
        if name in self.variables or name in self.definitions:
            return f"'{name}' is no function; write it bare, as in '{name} = 1', or multiply with '*'"
        if name.lower() in ("heaviside", "step", "h", "piecewise"):
            return f"unknown function '{name}'. Write a step as a test, as in (x > 5) or where(x > 5, a, b)"
        return f"unknown function '{name}'. {suggestion(name, self._functions())}"

    def elementwise(self, operation: str, *arguments: Any) -> Any:
        shapes = [shape_of(argument) for argument in arguments]
        if operation == "multiply" and len(shapes[0]) == 2 and shapes[1]:
            return self._dot(*arguments)  # as on paper: K*grad(u)
        if len({shape for shape in shapes if shape}) > 1:
            raise InputError(f"cannot combine {' and '.join(map(describe_shape, shapes))} in '{operation}'")
        return self._operate(operation, *arguments)

    def _functions(self) -> dict[str, Function]:
        apply = self.elementwise
        return {name: (partial(apply, name), 1, 1) for name in _UNARY.split()} | {
            "ln": (partial(apply, "log"), 1, 1),
            "atan2": (partial(apply, "atan2"), 2, 2),
            "where": (partial(apply, "where"), 3, 3),
            "min": (partial(self._extreme, "min"), 1, math.inf),
            "max": (partial(self._extreme, "max"), 1, math.inf),
            "clip": (lambda a, low, high: apply("min", apply("max", a, low), high), 3, 3),
            "sum": (partial(self._reduce, "add"), 1, 1),
            "prod": (partial(self._reduce, "multiply"), 1, 1),
            "mean": (lambda a: self._reduce("add", a) / math.prod(shape_of(a)), 1, 1),
            "norm": (lambda a: apply("sqrt", self._reduce("add", self._operate("multiply", a, a))), 1, 1),
            "dot": (self._dot, 2, 2),
            "outer": (self._outer, 2, 2),
            "diag": (self._diagonal, 1, 1),
            "transpose": (lambda a: self._of_rank(2, a).T, 1, 1),
            "trace": (lambda a: self._reduce("add", self.xp.diagonal(self._of_rank(2, a))), 1, 1),
        }

    def _extreme(self, operation: str, *arguments: Any) -> Any:
        if len(arguments) == 1:
            return self._reduce(operation, arguments[0])
        return reduce(partial(self.elementwise, operation), arguments)

    def _of_rank(self, rank: int, value: Any) -> Any:
        if len(shape_of(value)) != rank:
            wanted = "a vector" if rank == 1 else "a matrix"
            raise InputError(f"expected {wanted}, but got {describe_shape(shape_of(value))}")
        return value

    def _outer(self, a: Any, b: Any) -> Any:
        return self._operate("multiply", self._of_rank(1, a)[:, None], self._of_rank(1, b))

    def _diagonal(self, vector: Any) -> Any:
        return self._operate("multiply", np.eye(len(self._of_rank(1, vector))), vector[:, None])

    def _dot(self, a: Any, b: Any) -> Any:
        left, right = shape_of(a), shape_of(b)
        if left[-1:] != right[:1]:
            raise InputError(f"cannot multiply {describe_shape(left)} by {describe_shape(right)}")
        self._afford(2 * math.prod(left + right[1:]))
        return self.xp.dot(a, b) if left else self._operate("multiply", a, b)

    def _vector(self, items: list[Any]) -> Any:
        shapes = {shape_of(item) for item in items}
        if len(shapes) != 1 or len(shapes.pop()) > 1:
            raise InputError("a vector holds one or more scalars, and a matrix holds rows of equal length")
        self._afford(len(items) * math.prod(shape_of(items[0])))
        return self.xp.array(items)

    def _index(self, array: Any, index: Any) -> Any:
        if not shape_of(array):
            raise InputError("a scalar has no components to take with [...]")
        size, position = len(array), None if shape_of(index) else self._known(index)
        if position is None or position not in range(-size, size):
            raise InputError(f"an index must be a whole number from 0 to {size - 1}")
        return array[int(position)]
