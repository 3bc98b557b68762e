"""A Python caller's own network, optimizer or sampler, as a target and the object that stands for it."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from pdebench.configuration.overrides import Overrides, plain
from pdebench.settings import GIVEN, SOLVER_GROUPS, TARGET


def set_aside(overrides: Mapping[str, Any]) -> tuple[Overrides, dict[str, Any]]:
    """The overrides as plain data, and by group the function that its target is."""
    changed, objects = dict(overrides), {}
    for group in SOLVER_GROUPS:
        given = changed.get(group)
        options = dict(given) if isinstance(given, Mapping) else {TARGET: given}
        if isinstance(own := options.get(TARGET), tuple) or callable(own):
            is_target = _is_target(group, own)
            objects[group] = own if is_target else partial(_made, own)
            changed[group] = options | {TARGET: _import_name(own) if is_target else GIVEN}
    return plain(changed), objects


def _is_target(group: str, own: Any) -> bool:
    """Or else it is what a target gives: a module, a transformation, or draw(rng, count, dimension)."""
    if not (inspect.isroutine(own) or inspect.isclass(own) or isinstance(own, partial)):
        return False
    return group != "sampler" or _takes(own) or not _takes(own, "rng", "count", "dimension")


def _takes(function: Any, *arguments: str) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def _made(own: Any, /, inputs: int = 0, outputs: int = 0, key: Any = None) -> Any:
    return own


def _import_name(own: Any) -> str:
    module, name = inspect.getmodule(own), getattr(own, "__name__", "")
    return f"{module.__name__}.{name}" if module and getattr(module, name, None) is own else GIVEN
