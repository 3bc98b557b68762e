"""The conf folder and the choices in it."""

from pathlib import Path
from typing import Any

from pdebench.errors import InputError, located, suggestion
from pdebench.yaml_text import parse_yaml

SOLVER_GROUPS = ("network", "optimizer", "sampler")
METHODS_OF_KIND = {"pde": ("collocation", "rbf"), "bsde": ("bsde",)}

_FIXED_CHOICES = {
    "activation": {
        "tanh": "Hyperbolic tangent",
        "sigmoid": "Logistic function",
        "silu": "x times the logistic function",
        "sin": "Sine, for oscillating solutions",
        "gelu": "x times the normal distribution function",
        "relu": "max(x, 0); refused where second derivatives are needed",
    },
    "constraints": {
        "soft": "Boundary conditions are residuals like any other",
        "hard": "Dirichlet conditions hold by construction",
    },
    "experiment": {"paper": "The source paper's points, weights, optimizer constants and test set"},
}
GROUPS = ("problem", *SOLVER_GROUPS, *_FIXED_CHOICES)


def conf_folder() -> Path:
    """An installed package carries a copy; a checkout keeps it at the top level."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf").is_dir() else package.parent / "conf"


def read_conf(name: str) -> dict[str, Any]:
    path = conf_folder() / f"{name}.yaml"
    with located(str(path)):
        return parse_yaml(path.read_bytes()) or {}


def names_in(group: str) -> list[str]:
    if group in _FIXED_CHOICES:
        return list(_FIXED_CHOICES[group])
    return sorted(path.stem for path in (conf_folder() / group).glob("[!_]*.yaml"))


def checked_name(group: str, name: object) -> str:
    if name not in names_in(group):
        raise InputError(f"{group}={name}: there is no such {group}. {suggestion(name, names_in(group))}")
    return str(name)


def descriptions(group: str) -> dict[str, str]:
    if group in _FIXED_CHOICES:
        return _FIXED_CHOICES[group]
    return {name: read_conf(f"{group}/{name}").get("description", "") for name in names_in(group)}
