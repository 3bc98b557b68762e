"""Text to a small tree. Python's parser reads the text; nothing is ever executed."""

import ast
import keyword
import math
import re
import unicodedata
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pdebench.errors import InputError

MAX_LENGTH = 20_000
MAX_NESTING = 50


@dataclass(frozen=True)
class Call:
    """A function or an operator. Runs of `+ -` and of `* /` are one call each, to keep trees shallow."""

    function: str
    arguments: tuple[Tree, ...]
    operators: tuple[str, ...] = ()


Tree = float | str | Call  # a string is a name
Formula = str | float | list[Any]

_TYPOGRAPHY = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "²": "**2", "³": "**3", "^": "**", "≤": "<=", "≥": ">="}
    | {"π": "pi", "\n": " ", "\r": " ", "\t": " ", "\xa0": " "}
)
_KEYWORDS = re.compile(rf"\b({'|'.join(k for k in keyword.kwlist if k not in ('and', 'or', 'not'))})\b")
_KEYWORD_MARK = "_keyword_"
_SUMS = {ast.Add: "add", ast.Sub: "subtract"}
_PRODUCTS = {ast.Mult: "multiply", ast.Div: "divide"}
_COMPARISONS: dict[type, str] = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}


def canonical_name(name: str) -> str:
    """A name as the parser spells it: the micro sign and Greek mu are one letter."""
    return unicodedata.normalize("NFKC", name)


def parse(formula: Formula) -> Tree:
    """A formula as YAML delivers it: text, a number, or a list of these."""
    if isinstance(formula, str):
        return _parse_text(formula)
    if isinstance(formula, list):
        return Call("vector", tuple(parse(item) for item in formula))
    if isinstance(formula, int | float) and not isinstance(formula, bool):
        return _number(formula)
    raise InputError(f"expected a number or a formula, but got {formula!r:.100}")


def parse_equation(text: str) -> tuple[Tree, Tree]:
    tree = parse(text)
    if not (isinstance(tree, Call) and tree.function == "eq"):
        raise InputError("an equation needs exactly one '=', as in 'u = 0'")
    return tree.arguments[0], tree.arguments[1]


@lru_cache(maxsize=1024)
def _parse_text(text: str) -> Tree:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text)} characters, over the limit of {MAX_LENGTH}; split it")
    if "#" in text:
        raise InputError(f"cannot read '{text:.200}': put a space before a '#' that starts a comment")
    python = re.sub(r"(?<![<>=!])=(?!=)", "==", text.translate(_TYPOGRAPHY))
    python = _KEYWORDS.sub(rf"{_KEYWORD_MARK}\1", python).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(python, mode="eval").body
    except (SyntaxError, ValueError) as error:
        reason = str(getattr(error, "msg", error)).split(". ")[0]
        raise InputError(
            f"cannot read '{text:.200}': {reason}. Check the brackets, and write products with '*', as in 2*x"
        ) from None
    except RecursionError, MemoryError:
        raise _too_deep() from None
    return _convert(node, 0)


def _too_deep() -> InputError:
    return InputError(f"the formula nests deeper than {MAX_NESTING} levels; name its parts in 'define'")


def _number(value: float) -> float:
    if abs(value) > 1e308 or math.isnan(value):
        raise InputError("a number must be finite and below 1e308")
    return float(value)


def _convert(node: ast.expr, depth: int) -> Tree:
    if depth > MAX_NESTING:
        raise _too_deep()

    def call(function: str, *nodes: ast.expr, operators: tuple[str, ...] = ()) -> Call:
        return Call(function, tuple(_convert(child, depth + 1) for child in nodes), operators)

    match node:
        case ast.Constant(value=int() | float() as value):
            return _number(value)
        case ast.Name(id=name):
            return name.removeprefix(_KEYWORD_MARK)
        case ast.List(elts=items):
            return call("vector", *items)
        case ast.Subscript(value=array, slice=ast.Tuple(elts=indices)):
            return call("index", array, *indices)
        case ast.Subscript(value=array, slice=index):
            return call("index", array, index)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            # The brackets keep users' calls apart from the operators' names.
            return call(f"{name.removeprefix(_KEYWORD_MARK)}()", *arguments)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _convert(operand, depth + 1)
        case ast.UnaryOp(op=ast.USub() | ast.Not() as sign, operand=operand):
            return call("negative" if isinstance(sign, ast.USub) else "not", operand)
        case ast.BinOp(op=ast.Pow() | ast.MatMult() as operator, left=left, right=right):
            return call("power" if isinstance(operator, ast.Pow) else "dot()", left, right)
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as operator):
            family: dict[Any, str] = _SUMS if type(operator) in _SUMS else _PRODUCTS
            terms, operators = [], []
            while isinstance(node, ast.BinOp) and type(node.op) in family:
                terms.append(node.right)
                operators.append(family[type(node.op)])
                node = node.left
            return call("chain", node, *terms[::-1], operators=tuple(operators[::-1]))
        case ast.BoolOp(op=connective, values=tests):
            word = "and" if isinstance(connective, ast.And) else "or"
            return call("chain", *tests, operators=(word,) * (len(tests) - 1))
        case ast.Compare(left=left, ops=signs, comparators=rest) if {*map(type, signs)} <= {*_COMPARISONS}:
            pairs = zip(signs, [left, *rest], rest, strict=False)
            links = tuple(call(_COMPARISONS[type(sign)], a, b) for sign, a, b in pairs)
            return links[0] if len(links) == 1 else Call("chain", links, ("and",) * (len(links) - 1))
        case ast.BinOp(op=ast.Mod() | ast.FloorDiv()):
            raise InputError("there is no % or //; write a % b as a - b*floor(a/b)")
        case ast.Tuple():
            raise InputError("a comma stands outside a call; write 0.5 with a point, and a vector as [a, b]")
    raise InputError(f"this kind of expression ({type(node).__name__}) is not part of the formula language")
