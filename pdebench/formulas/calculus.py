"""Exact derivatives of expressions."""

import math
from collections.abc import Callable, Iterable

from pdebench.errors import InputError
from pdebench.formulas.operations import TESTS
from pdebench.formulas.symbolic import ONE, ZERO, Expr, Operand, apply, field, walk

MAX_NODES = 200_000
STEPS = {*TESTS, "sign", "floor"}  # operations whose value jumps

# For y = f(a, b, ...), the partial derivative of f in each argument.
_PARTIALS: dict[str, Callable[..., tuple[Operand, ...]]] = {
    "multiply": lambda y, a, b: (b, a),
    "power": lambda y, a, b: (b * a ** (b - 1), ZERO if b.is_constant else y * apply("log", a)),
    "sin": lambda y, a: (apply("cos", a),),
    "cos": lambda y, a: (-apply("sin", a),),
    "tan": lambda y, a: (1 + y * y,),
    "asin": lambda y, a: ((1 - a * a) ** -0.5,),
    "acos": lambda y, a: (-((1 - a * a) ** -0.5),),
    "atan": lambda y, a: (1 / (1 + a * a),),
    "atan2": lambda y, a, b: (b / (a * a + b * b), -a / (a * a + b * b)),
    "sinh": lambda y, a: (apply("cosh", a),),
    "cosh": lambda y, a: (apply("sinh", a),),
    "tanh": lambda y, a: (1 - y * y,),
    "asinh": lambda y, a: ((1 + a * a) ** -0.5,),
    "exp": lambda y, a: (y,),
    "log": lambda y, a: (1 / a,),
    "log10": lambda y, a: (1 / (math.log(10) * a),),
    "sqrt": lambda y, a: (0.5 / y,),
    "abs": lambda y, a: (apply("sign", a),),
    "erf": lambda y, a: (2 / math.sqrt(math.pi) * apply("exp", -a * a),),
    "erfc": lambda y, a: (-2 / math.sqrt(math.pi) * apply("exp", -a * a),),
}


def derivative(expression: Expr, leaf: Expr) -> Expr:
    """The derivative in a symbol, on which fields depend too, or the partial derivative in a field."""
    nodes = walk([expression])
    if len(nodes) > MAX_NODES:
        raise InputError(f"a derivative has over {MAX_NODES:,} terms; lower its order, or simplify it")
    slopes: dict[Expr, Expr] = {}
    for node in nodes:
        inner = [slopes[argument] for argument in node.arguments]
        slopes[node] = _chain_rule(node, inner) if inner else _of_leaf(node, leaf)
    return slopes[expression]


def mixed_derivative(expression: Expr, symbols: Iterable[Expr], orders: Iterable[int]) -> Expr:
    for variable, order in zip(symbols, orders, strict=True):
        for _ in range(order):
            expression = derivative(expression, variable)
    return expression


def _of_leaf(node: Expr, leaf: Expr) -> Expr:
    if node.operation == "field" and leaf.operation == "symbol" and leaf.payload in node.payload.variables:
        pairs = zip(node.payload.orders, node.payload.variables, strict=True)
        return field(node.payload._replace(orders=tuple(k + (name == leaf.payload) for k, name in pairs)))
    return ONE if node is leaf else ZERO


def _chain_rule(node: Expr, inner: list[Expr]) -> Expr:
    operation, arguments = node.operation, node.arguments
    if operation in STEPS or all(slope is ZERO for slope in inner):
        return ZERO
    match operation:
        case "add" | "subtract" | "negative":
            return apply(operation, *inner)
        case "divide":
            return (inner[0] - node * inner[1]) / arguments[1]
        case "where":
            return apply("where", arguments[0], *inner[1:])
        case "min" | "max":
            return apply("where", apply("le" if operation == "min" else "ge", *arguments), *inner)
    partials = _PARTIALS[operation](node, *arguments)
    return sum((partial * slope for partial, slope in zip(partials, inner, strict=True)), ZERO)
