"""Users' own networks, optimizers and samplers: what a `_target_` names, or an object from Python."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from traceback import extract_tb
from typing import Any

from hydra.utils import get_object, instantiate

from pdebench.errors import InputError
from pdebench.settings import GIVEN, TARGET, Settings

# These options are the runner's. The target gets all others.
_RUNNER_OPTIONS = {
    "network": ("per_region",),
    "optimizer": ("steps", "batch"),
    "sampler": ("interior", "boundary", "interface", "initial", "even_surfaces"),
}


@dataclass(frozen=True, eq=False)
class PlugIn:
    target_name: str
    label: str  # for messages
    target: Callable[..., Any]  # with its options
    runner_options: dict[str, Any]

    def __call__(self, **arguments: Any) -> Any:
        with self.blamed(
            f"failed when called with {', '.join(arguments)} and its options" if arguments else "failed"
        ):
            return self.target(**arguments)

    def blamed(self, what: str) -> Any:
        return _blamed(f"{self.label} {what}")


@contextmanager
def _blamed(what: str) -> Iterator[None]:
    """An error in the user's code is bad input. The message has its first line, and the user's place."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        while error.__cause__ and type(error).__module__.startswith(("hydra", "builtins")):
            error = error.__cause__  # type: ignore[assignment]
        frames = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(_LIBRARIES)]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{what}: {type(error).__name__}: {reason:.300}{place}") from error


_LIBRARIES = (sys.prefix, sys.base_prefix, __file__.removesuffix("plug_ins.py"), "<")


def plug_in(settings: Settings, group: str) -> PlugIn | None:
    """This imports and runs what the settings name, so the caller must trust them."""
    choice = getattr(settings, group)
    if not choice.target:
        return None
    options, label = dict(choice.model_extra), f"{group}={choice.name} ({choice.target})"
    runner_options = {name: options.pop(name) for name in _RUNNER_OPTIONS[group] if name in options}
    del options[TARGET]
    sys.path += [folder for folder in settings.code_folders if folder not in sys.path]
    if choice.target == GIVEN and group not in settings.objects:
        raise InputError(
            f"{group}={choice.name} was a Python object with no name to import. Pass it again, as in "
            f"pdebench.load(folder, trust=True, {group}=...)"
        )
    with _blamed(f"{label} cannot be imported"):
        target = settings.objects[group] if group in settings.objects else get_object(choice.target)
    if not callable(target):
        raise InputError(f"{label} is not a function or a class")
    with _blamed(f"{label} has an option that cannot be made"):  # such as a schedule with its own target
        options = instantiate(options, _convert_="all")
    return PlugIn(choice.target, label, partial(target, **options), runner_options)
