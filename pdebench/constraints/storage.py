"""An ansatz as plain arrays. A fitted lift does not repeat to the last digit on another machine."""

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.operations import TESTS
from pdebench.formulas.symbolic import Expr, apply, constant, symbol, walk
from pdebench.training.method import State

# By region and unknown, the lift and the distance in u = lift + distance * model.
Ansatz = dict[tuple[int, int], tuple[Expr, Expr]]

_NOT_UFUNCS = (*TESTS, "where", "min", "max", "erf", "erfc")


def pack(ansatz: Ansatz) -> State:
    nodes = walk(expression for pair in ansatz.values() for expression in pair)
    index = {node: position for position, node in enumerate(nodes)}
    names = [f"symbol {node.payload}" if node.operation == "symbol" else node.operation for node in nodes]
    vocabulary = sorted(set(names))
    arguments = [([index[argument] for argument in node.arguments] + [-1] * 3)[:3] for node in nodes]
    return {
        "vocabulary": vocabulary,
        "operations": np.array([vocabulary.index(name) for name in names], int),
        "arguments": np.array(arguments, int),
        "constants": np.array([node.payload if node.is_constant else 0.0 for node in nodes]),
        "roots": np.array([[*key, *map(index.get, pair)] for key, pair in ansatz.items()], int),
    }


def unpack(state: State) -> Ansatz:
    nodes: list[Expr] = []
    for code, arguments, value in zip(
        state["operations"], state["arguments"], state["constants"], strict=True
    ):
        name = state["vocabulary"][code]
        if name == "constant":
            nodes.append(constant(value))
        elif name.startswith("symbol "):
            nodes.append(symbol(name.removeprefix("symbol ")))
        elif name in _NOT_UFUNCS or isinstance(getattr(np, name, None), np.ufunc):
            nodes.append(apply(name, *(nodes[position] for position in arguments if position >= 0)))
        else:
            raise InputError(
                f"the stored solution uses the unknown operation '{name}'; solve the problem again"
            )
    return {(region, unknown): (nodes[a], nodes[b]) for region, unknown, a, b in state["roots"].tolist()}
