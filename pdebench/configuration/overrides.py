"""Changes to nested data by dotted key, in Hydra's notation: `a.b` sets, `+a.b` adds, `~a.b` removes."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy
from os import PathLike, fspath
from typing import Any

from pdebench.errors import InputError, suggestion

Overrides = dict[str, Any]


def plain(data: Any) -> Any:
    """A copy made of dicts, lists, text and numbers, from whatever a Python caller passed."""

    def convert(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        return fspath(value) if isinstance(value, PathLike) else value.tolist()

    try:
        return json.loads(json.dumps(data, default=convert))
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"expected numbers, lists, mappings and formulas as text ({error})") from None


def steps_of(key: str) -> list[str]:
    return re.sub(r"\[(\d+)\]", r".\1", key.lstrip("+~")).split(".")


def merged(base: Any, update: Any) -> Any:
    """Mappings merge key by key; anything else, and a whole shape, replaces what was there."""
    if not (isinstance(base, dict) and isinstance(update, dict)) or "shape" in update:
        return deepcopy(update)
    return base | {key: merged(base.get(key), value) for key, value in update.items()}


def overridden(data: dict[str, Any], overrides: Overrides) -> dict[str, Any]:
    changed = deepcopy(data)
    for key, value in overrides.items():
        _apply(changed, data, key, value)
    return changed


def _apply(node: Any, before: Any, key: str, value: Any) -> None:
    steps = steps_of(key)
    for depth, step in enumerate(steps):
        place = ".".join(steps[:depth])
        slot: Any = step  # an index in a list
        if isinstance(node, list):
            if not (step.isdecimal() and int(step) < len(node)):
                raise InputError(f"{key}: '{place}' is a list; use an index from 0 to {len(node) - 1}")
            slot = int(step)
        elif not isinstance(node, dict):
            raise InputError(f"{key}: '{place}' holds one value, {node!r}, and has no key '{step}'")
        elif step not in node:
            # A mapping that starts out empty takes any name.
            if key.startswith("~") or (before and not key.startswith("+")):
                addition = f" To add a key, write +{key}=..." if steps[0] == "problem" else ""
                raise InputError(f"unknown key '{key}'. {suggestion(step, node)}{addition}")
            node[step] = None
        if depth == len(steps) - 1:
            if key.startswith("~"):
                del node[slot]
            else:
                node[slot] = merged(node[slot], value)
            return
        if node[slot] is None:
            node[slot] = {}
        node = node[slot]
        before = before.get(step) if isinstance(before, dict) else node
