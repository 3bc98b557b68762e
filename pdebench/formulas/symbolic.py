"""Scalar expressions as a graph in which equal expressions are one object."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from pdebench.formulas.operations import compute


class Field(NamedTuple):
    """A derivative of an unknown in one region. `orders` counts the derivatives in each of `variables`."""

    unknown: int
    region: int
    orders: tuple[int, ...]
    variables: tuple[str, ...]


class Expr:
    """An operation on `arguments`, or a leaf (constant, symbol, normal, field) described by `payload`."""

    __slots__ = ("__weakref__", "arguments", "operation", "payload")

    def __init__(self, operation: str, arguments: tuple[Expr, ...], payload: Any) -> None:
        self.operation, self.arguments, self.payload = operation, arguments, payload

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"

    def __add__(self, other: Operand) -> Expr:
        return apply("add", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return apply("subtract", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return apply("subtract", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return apply("multiply", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return apply("multiply", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return apply("divide", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return apply("divide", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return apply("power", self, other)

    def __neg__(self) -> Expr:
        return apply("negative", self)


Operand = Expr | float
_SUMS = ("add", "subtract", "negative")
_INTERNED: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def _node(operation: str, arguments: tuple[Expr, ...] = (), payload: Hashable = None) -> Expr:
    # A live node keeps its arguments alive, so their identities cannot be reused while the key stands.
    key = (operation, tuple(map(id, arguments)), payload)
    return _INTERNED.setdefault(key, Expr(operation, arguments, payload))


def constant(value: float) -> Expr:
    return _node("constant", payload=float(value) + 0.0)


def symbol(name: str) -> Expr:
    return _node("symbol", payload=name)


def normal(axis: int) -> Expr:
    return _node("normal", payload=axis)


def field(which: Field) -> Expr:
    return _node("field", payload=which)


ZERO, ONE = constant(0), constant(1)


def apply(operation: str, *operands: Operand) -> Expr:
    """The node for an operation, with constants folded and zeros and ones dropped."""
    arguments = tuple(item if isinstance(item, Expr) else constant(item) for item in operands)
    if all(argument.is_constant for argument in arguments):
        with np.errstate(all="ignore"):
            return constant(compute(operation, [argument.payload for argument in arguments]))
    return _simplified(operation, arguments) or _node(operation, arguments)


def _simplified(operation: str, arguments: tuple[Expr, ...]) -> Expr | None:
    a, b = arguments[0], arguments[-1]
    match operation:
        case "add" if a is ZERO:
            return b
        case "add" | "subtract" if b is ZERO:
            return a
        case "subtract" if a is ZERO or a is b:
            return ZERO if a is b else -b
        case "multiply" if ZERO in arguments:
            return ZERO
        case "multiply" if a is ONE:
            return b
        case "multiply" | "divide" | "power" if b is ONE or (a is ZERO and operation == "divide"):
            return a
        case "power" if b is ZERO:
            return ONE
        case "power" if a.operation == "sqrt" and b.is_constant and b.payload % 2 == 0:
            return a.arguments[0] ** (b.payload / 2)  # r² is smooth at the origin, though r is not
        case "negative" if a.operation == "negative":
            return a.arguments[0]
        case "where" if a.is_constant or arguments[1] is b:
            return b if a is ZERO else arguments[1]
    return None


def walk(roots: Iterable[Expr], known: Mapping[Expr, Any] | None = None) -> list[Expr]:
    """Every node under `roots` once, arguments first, without entering the nodes in `known`."""
    ordered: dict[Expr, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, opened = stack.pop()
        if opened:
            ordered[node] = None
        elif node not in ordered and not (known and node in known):
            stack.append((node, True))
            stack.extend((argument, False) for argument in reversed(node.arguments))
    return list(ordered)


def leaves(roots: Iterable[Expr], *kinds: str) -> list[Expr]:
    return [node for node in walk(roots) if node.operation in kinds]


def summands(expression: Expr) -> list[Expr]:
    """The terms of a sum, without their signs."""
    terms, stack = dict[Expr, None](), [expression]
    while stack:
        if (node := stack.pop()) not in terms:
            terms[node] = None
            stack += node.arguments * (node.operation in _SUMS)
    return [term for term in terms if term.operation not in _SUMS]


def known_terms(roots: list[Expr], unknown: set[Expr]) -> list[Expr]:
    """The largest subexpressions that hold neither a field nor one of the `unknown` symbols."""
    varying: set[Expr] = set()
    candidates = list(roots)
    for node in walk(roots):
        if node.operation == "field" or node in unknown or varying.intersection(node.arguments):
            varying.add(node)
            candidates += node.arguments
    return [node for node in dict.fromkeys(candidates) if node not in varying]


def substitute(expression: Expr, replace: Callable[[Expr], Expr]) -> Expr:
    """`expression` with every leaf passed through `replace`."""
    done: dict[Expr, Expr] = {}
    for node in walk([expression]):
        new = [done[argument] for argument in node.arguments]
        done[node] = apply(node.operation, *new) if new else replace(node)
    return done[expression]


def evaluate(expressions: Iterable[Expr], values: Mapping[Expr, Any], xp: Any = np) -> list[Any]:
    """Numerical values, given those of the leaves (or of any other nodes). Constants stay scalars."""
    roots = list(expressions)
    done, nodes = dict(values), walk(roots, values)
    last_user = {argument: node for node in nodes for argument in node.arguments} | dict.fromkeys(roots)
    with np.errstate(all="ignore"):
        for node in nodes:
            if not node.arguments:
                done[node] = node.payload if node.is_constant else values[node]
                continue
            done[node] = compute(node.operation, [done[argument] for argument in node.arguments], xp)
            for argument in node.arguments:
                if last_user[argument] is node:  # or a long formula would hold an array for every node
                    done.pop(argument, None)
    return [done[root] for root in roots]


def evaluate_columns(expressions: Iterable[Expr], values: Mapping[Expr, Any], count: int) -> np.ndarray:
    """An array with `count` rows and a column for each expression."""
    results = evaluate(expressions, values)
    columns = np.empty((count, len(results)))
    for index, result in enumerate(results):
        columns[:, index] = result
    return columns
