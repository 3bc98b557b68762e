"""Typed states as trees of arrays and JSON values, which can be saved without pickle, and back."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

Build = Callable[[dict[str, Any]], Any]


def to_tree(value: Any) -> Any:
    """Dataclasses and named tuples become dicts. A model, which has `describe`, becomes its description."""
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "describe"):
        return value.describe()
    if is_dataclass(value) or hasattr(value, "_fields"):
        return {name: to_tree(getattr(value, name)) for name in _members(value.__class__)}
    if isinstance(value, dict):
        return {str(key): to_tree(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [to_tree(own) for own in value]
    return value


def from_tree(kind: Any, tree: Any, build: Build) -> Any:
    """The inverse of `to_tree`, led by the annotations of `kind`. `build` makes a model of a description.

    A member that the tree lacks takes its default, so a state can gain members within one format.
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if tree is None:
        return None
    if origin in (Union, UnionType):
        (only,) = (own for own in arguments if own is not NoneType)
        return from_tree(only, tree, build)
    if origin is dict:
        return {arguments[0](key): from_tree(arguments[1], own, build) for key, own in tree.items()}
    if origin is tuple and arguments[-1] is not Ellipsis:
        return tuple(from_tree(*pair, build) for pair in zip(arguments, tree, strict=True))
    if origin in (list, tuple):
        return origin(from_tree(arguments[0], own, build) for own in tree)
    if hasattr(kind, "describe"):
        return build(tree)
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        members = _members(kind).items()
        return kind(**{name: from_tree(own, tree[name], build) for name, own in members if name in tree})
    return tree


@cache
def _members(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    names = [own.name for own in fields(kind) if own.init] if is_dataclass(kind) else kind._fields
    return {name: hints[name] for name in names}
