"""A source of configs for Hydra. Through it Hydra sees problem files as data, and never opens one itself.

A file that Hydra read could run code through `hydra.callbacks`, or read the environment by interpolation.
"""

import builtins
import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from omegaconf import DictConfig, OmegaConf

from pdebench.configuration.catalog import conf_folder, read_conf
from pdebench.configuration.problem_files import as_written
from pdebench.configuration.suiting import suited_files
from pdebench.errors import InputError
from pdebench.problems.keys import MAX_ENTRIES
from pdebench.problems.source import ProblemSource
from pdebench.settings import SOLVER_GROUPS

SCHEME = "pdebench"
OWN = "_own"  # an empty choice, for a target that is given without a file
GIVEN_PROBLEM = "_given_"  # followed by the kind of a problem that a Python caller holds
_BASE = "pdebench"


class Served(ConfigSource):
    """Its path lists the user's folders, so that it works in a launcher's other processes too."""

    @staticmethod
    def scheme() -> str:
        return SCHEME

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return config_path == "suited"

    def is_config(self, config_path: str) -> bool:
        fixed = (_BASE, *(f"{group}/{OWN}" for group in SOLVER_GROUPS))
        return config_path in fixed or config_path.startswith(("problem/", "suited/"))

    def list(self, config_path: str, results_filter: ObjectType | None) -> builtins.list[str]:
        return []

    def load_config(self, config_path: str) -> ConfigResult:
        (group, _, name), package = config_path.partition("/"), None
        if config_path == _BASE:
            config = OmegaConf.load(conf_folder() / "config.yaml")
        elif group == "problem":
            config = _open(outline(self._problem(name)))
        elif group == "suited":
            config, package = self._suited(name), "_global_"
        else:
            config = OmegaConf.create()
        return ConfigResult(self.provider, self.full_path(), config, {"package": package})

    def _problem(self, name: str) -> ProblemSource:
        """A fault is reported when the job is made, so that in a sweep it costs one row."""
        if name.startswith(GIVEN_PROBLEM):
            return ProblemSource("problem", {"kind": name.removeprefix(GIVEN_PROBLEM)})
        with suppress(InputError):
            return as_written(unquote(name), [*map(Path, json.loads(self.path))])[0]
        return ProblemSource(unquote(name), {})

    def _suited(self, names: str) -> DictConfig:
        name, preset, *choices = names.rsplit(",", len(SOLVER_GROUPS) + 1)
        chosen = {group: own for group, own in zip(SOLVER_GROUPS, choices, strict=True) if own != "None"}
        problem = self._problem(name)
        kind = problem.kind if problem.kind in list(read_conf("methods")) else "pde"
        defaults = [*suited_files(problem.label, kind, preset == "paper", chosen), "_self_"]
        config = OmegaConf.create({"defaults": defaults})
        for key in (*SOLVER_GROUPS, "weights", "test"):
            config[key] = _open({})
        return config


def _open(values: dict[str, Any]) -> DictConfig:
    """It takes any key. Our own checks know the right ones, and their faults cost a sweep one row."""
    config = OmegaConf.create(values)
    OmegaConf.set_struct(config, False)
    return config


def outline(problem: ProblemSource) -> dict[str, Any]:
    """What other settings can refer to: the problem's name, and its single values that are plain data."""

    def pruned(mapping: dict[str, Any]) -> dict[str, Any]:
        return {
            key: pruned(own) if isinstance(own, dict) else own
            for key, own in mapping.items()
            if key.isidentifier() and (len(own) <= MAX_ENTRIES if isinstance(own, dict) else _is_plain(own))
        }

    name = "".join(c if c.isalnum() or c in ".-" else "_" for c in Path(problem.label).stem)
    return {key: own for key, own in pruned(problem.document).items() if key != "defaults"} | {"name": name}


def _is_plain(value: Any) -> bool:
    return not ({*"$?\\"} & {*value}) if isinstance(value, str) else not isinstance(value, list)
