"""The conf folder, users' own folders, and the choices in them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pdebench.errors import located
from pdebench.settings import SOLVER_GROUPS, TARGET
from pdebench.yaml_text import parse_yaml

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
}
GROUPS = ("problem", *SOLVER_GROUPS, *_FIXED_CHOICES, "experiment")


def conf_folder() -> Path:
    """An installed package carries a copy; a checkout keeps it at the top level."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf").is_dir() else package.parent / "conf"


@cache
def read_conf(name: str) -> dict[str, Any]:
    """A built-in file, as data. The result is shared, and must not be changed."""
    return parse_yaml((conf_folder() / f"{name}.yaml").read_bytes())


def files_in(group: str, folders: Sequence[Path] = ()) -> dict[str, Path]:
    """By name. A user's file wins over a built-in one."""
    found = (
        path for folder in (conf_folder(), *folders[::-1]) for path in (folder / group).glob("[!_]*.yaml")
    )
    return dict(sorted({path.stem: path for path in found}.items()))


def names_in(group: str, folders: Sequence[Path] = ()) -> list[str]:
    return list(_FIXED_CHOICES.get(group) or files_in(group, folders))


def descriptions(group: str, folders: Sequence[Path] = ()) -> dict[str, str]:
    return _FIXED_CHOICES.get(group) or {
        name: _description(path) for name, path in files_in(group, folders).items()
    }


def _description(path: Path) -> str:
    """Its own, or else its target or its first comment."""
    with located(str(path)):
        content = parse_yaml(text := path.read_bytes())
    lines = text.decode(errors="replace").splitlines()
    comments = (line[1:].strip() for line in lines if line.startswith("#") and "@package" not in line)
    own = isinstance(content, dict) and (content.get("description") or content.get(TARGET))
    return str(own or next(comments, ""))
