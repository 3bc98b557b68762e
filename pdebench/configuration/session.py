"""Hydra, set up with our folders: its `compose` and its `main`, with its errors as input errors."""

import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from pdebench.configuration.catalog import GROUPS, conf_folder, names_in, read_conf
from pdebench.configuration.served import SCHEME, Served
from pdebench.errors import InputError, suggestion

_VERSION = "1.3"
_EXTRAS = "Launchers and sweepers need their extras: pip install '.[joblib,submitit,optuna]'"
_LOCK = threading.RLock()  # Hydra's state is global


def quoted(text: str) -> str:
    """Without quotes, Hydra refuses a path with an accent or a bracket, and reads 007 as 7."""
    return QuotedString(text, Quote.single).with_quotes()


class _Folders(SearchPathPlugin):
    """Outside a session it does nothing, so a caller's own Hydra application is left alone."""

    active: list[Path] | None = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.active is not None:
            before_ours = SearchPathQuery(provider="main")
            search_path.prepend("pdebench", f"{SCHEME}://{json.dumps([*map(str, self.active)])}", before_ours)
            for folder in self.active:
                search_path.prepend("command-line", f"file://{folder}", before_ours)


class Session:
    def __init__(self, folders: list[Path], config_name: str) -> None:
        self._folders, self._config_name = folders, config_name

    def compose(
        self, words: Sequence[str], number: int | None = None, sweep: Path | None = None
    ) -> DictConfig:
        """As Hydra will for a run, or for the job of this `number`. `HydraConfig` then holds it."""
        with self._as_input_errors(ValueError, OSError), self._initialized():
            config = hydra.compose(self._config_name, [*words], return_hydra_config=True)
            if "suited" not in config.hydra.runtime.choices:
                raise InputError(
                    f"the config '{self._config_name}' must start with: defaults: [pdebench, _self_]"
                )
            if number is not None:
                config.hydra.job.num, config.hydra.job.id = number, str(number)
            HydraConfig.instance().set_config(config)  # the folder's name may refer to it
            own = config.hydra
            folder = (
                own.run.dir if number is None else Path(sweep or str(own.sweep.dir)) / str(own.sweep.subdir)
            )
            OmegaConf.set_readonly(own.runtime, False)
            own.runtime.output_dir = str(Path(str(folder)).expanduser())
            HydraConfig.instance().set_config(config)
        return config

    def sweep_folder(self, config: DictConfig) -> Path:
        with self._as_input_errors():
            return Path(str(config.hydra.sweep.dir)).expanduser()

    def loader(self) -> ConfigLoader:
        """It knows the choices that a glob runs over."""
        with self._initialized():
            return GlobalHydra.instance().config_loader()

    def _initialized(self) -> AbstractContextManager[Any]:
        return hydra.initialize_config_dir(str(conf_folder()), version_base=_VERSION)

    def main(
        self, words: Sequence[str], task: Callable[[DictConfig], Any] = print, flags: Sequence[str] = ()
    ) -> None:
        """Hydra's own entry point, with its sweepers, launchers and callbacks."""
        arguments, environment = sys.argv, dict(os.environ)
        sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["pdebench", *words, *flags], "1"  # or it exits by itself
        try:
            with self._as_input_errors():
                hydra.main(str(conf_folder()), self._config_name, _VERSION)(lambda config: task(config))()
        finally:
            sys.argv = arguments
            if "HYDRA_FULL_ERROR" not in environment:
                del os.environ["HYDRA_FULL_ERROR"]

    @contextmanager
    def _as_input_errors(self, *also: type[Exception]) -> Iterator[None]:
        faults: tuple[type[Exception], ...] = (HydraException, OmegaConfBaseException, YAMLError, *also)
        try:
            yield
        except InputError:
            raise
        except faults as error:
            raise InputError(self._explained(error)) from None

    def _explained(self, error: Exception) -> str:
        text = one_line(error)
        group, _, name = (
            isinstance(error, MissingConfigException) and error.missing_cfg_file or ""
        ).partition("/")
        if group in GROUPS:
            hint = suggestion(name, names_in(group, self._folders))
            return f"{group}={name}: there is no such {group}. {hint}"
        if unknown := re.match(r"Could not override '(?!hydra)(.*?)'\. To append", text):
            return unknown_key(unknown[1])
        return f"{text} {_EXTRAS}" if re.search("hydra/(launcher|sweeper)", text) else text


def one_line(error: BaseException) -> str:
    cause = f" ({one_line(error.__cause__)})" if error.__cause__ else ""
    return " ".join(str(error).split("Config search path")[0].split()) + cause


def unknown_key(key: str) -> str:
    known = [
        name for name in dict.fromkeys([*GROUPS, *read_conf("config")]) if name not in ("defaults", "hydra")
    ]
    return f"unknown key '{key}'. {suggestion(key.split('.')[0], known)}"


@contextmanager
def session(folders: Sequence[Path] = (), config_name: str = "config") -> Iterator[Session]:
    """A caller may be a Hydra application itself. Its state is put aside, and comes back."""
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder}: there is no such folder")
    with _LOCK:
        before = GlobalHydra.instance().hydra, HydraConfig.instance().cfg, _Folders.active
        for plugin in (Served, _Folders):
            Plugins.instance().register(plugin)
        GlobalHydra.instance().clear()
        _Folders.active = [folder.resolve() for folder in folders]
        try:
            yield Session(_Folders.active, config_name)
        finally:
            GlobalHydra.instance().hydra, HydraConfig.instance().cfg, _Folders.active = before
