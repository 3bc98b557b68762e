"""The files of conf/method and conf/experiment: choices, values, and values for some choices only."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from pdebench.configuration.catalog import SOLVER_GROUPS, read_conf
from pdebench.configuration.overrides import merged

Conditional = list[tuple[str, dict[str, Any]]]


@dataclass
class Overlay:
    choices: dict[str, str] = field(default_factory=dict)
    values: Conditional = field(default_factory=list)
    published: Conditional = field(default_factory=list)


def read_overlay(name: str) -> Overlay:
    content = read_conf(name)
    overlay = Overlay()
    for entry in content.pop("defaults", []):
        if isinstance(entry, dict):
            overlay.choices |= {key.removeprefix("override /"): choice for key, choice in entry.items()}
        elif entry != "_self_":
            included = read_overlay(str(PurePosixPath(name).with_name(entry)))
            overlay.choices |= included.choices
            overlay.values += included.values
            overlay.published += included.published
    overlay.published += content.pop("published", {}).items()
    conditional = content.pop("when", {})
    overlay.values += [("all", content), *conditional.items()]
    return overlay


def applied(entries: Conditional, values: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    """`values` updated by each entry whose condition, such as `optimizer=adam,sgd network=mlp`, holds."""
    for condition, update in entries:
        known = values | facts
        tests = [] if condition == "all" else [test.split("=") for test in condition.split()]
        if all(str(known[key]) in options.split(",") for key, options in tests):
            values = merged(values, update)
    return values


def facts_of(values: dict[str, Any]) -> dict[str, Any]:
    """What a condition can ask of finished settings."""
    names = {group: values[group]["name"] for group in SOLVER_GROUPS}
    return values | names | {"method": values["network"]["methods"][0]}
