"""Hydra's own part of the configuration: where runs go, and which launcher starts a sweep's jobs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pdebench.cli.overrides import path_override
from pdebench.configuration.catalog import conf_folder
from pdebench.configuration.job import Job
from pdebench.errors import InputError

_EXTRAS = "The joblib and submitit launchers need the extras of those names: pip install '.[joblib,submitit]'"


@contextmanager
def _as_input_errors(words: list[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        reason = " ".join(str(error.__cause__ or error).split("Config search path")[0].split())
        hint = f" {_EXTRAS}" if any("hydra/launcher" in word for word in words) else ""
        raise InputError(f"{' '.join(words)}: {reason}{hint}") from None


class HydraSettings:
    """Problem files never pass through here, so nothing in them is interpolated or instantiated."""

    def __init__(self, words: list[str], multirun: bool = False) -> None:
        self.words = words
        GlobalHydra.instance().clear()
        self._hydra = Hydra.create_main_hydra2("pdebench", create_config_search_path(str(conf_folder())))
        mode = RunMode.MULTIRUN if multirun else RunMode.RUN
        with _as_input_errors(words):
            self.config = self._hydra.compose_config("config", ["~problem", *words], mode)

    def folder(self, key: str, job: Job, number: int = 0) -> Path:
        """`hydra.<key>`, resolved afresh. It may refer to the time, the settings and `hydra.job`."""
        dirname = ",".join(f"{name}={value}" for name, value in sorted(job.overrides.items()))
        hydra = {name: OmegaConf.to_container(self.config.hydra[name]) for name in ("run", "sweep")}
        hydra["job"] = {
            "name": "pdebench",
            "num": number,
            "override_dirname": re.sub(r"[^\w=,.+-]", "_", dirname),
        }
        name = re.sub(r"[^\w.-]", "_", Path(job.source.label).stem)
        with _as_input_errors(self.words):
            config = OmegaConf.create(job.settings.as_dict() | {"problem": {"name": name}, "hydra": hydra})
            return Path(str(OmegaConf.select(config, f"hydra.{key}", throw_on_missing=True))).expanduser()

    def as_yaml(self) -> str:
        return OmegaConf.to_yaml({"hydra": self.config.hydra})

    def launch(self, task: Callable[[int], None], count: int, sweep: Path) -> None:
        """Call `task` with each number from 0 to count - 1, wherever the launcher runs jobs."""
        setup_globals()
        # Hydra makes a folder for each job. The runs have theirs already, so it is given the sweep's.
        fixed = [path_override("hydra.sweep.dir", str(sweep)), "hydra.sweep.subdir=."]
        with _as_input_errors(self.words):
            config = self._hydra.compose_config("config", ["~problem", *self.words, *fixed], RunMode.MULTIRUN)
            context = HydraContext(self._hydra.config_loader, Callbacks(config))
            launcher = Plugins.instance().instantiate_launcher(
                hydra_context=context, task_function=lambda config: task(config.job), config=config
            )
        for returned in launcher.launch(
            [["~problem", f"+job={index}"] for index in range(count)], initial_job_idx=0
        ):
            returned.return_value  # noqa: B018 (raises what the task raised)
