"""Tab completion. Each shell's hook calls back with the line typed so far."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pdebench.cli.overrides import read_words
from pdebench.cli.parser import COMMANDS
from pdebench.configuration.catalog import GROUPS, names_in
from pdebench.configuration.compose import job_of
from pdebench.configuration.request import Request
from pdebench.errors import InputError

_SHELLS, _ACTIONS = ("bash", "zsh", "fish"), ("install", "uninstall", "query")
# Hydra's hook for bash takes = out of the word breaks of every program. zsh and fish use Hydra's.
_FOR_BASH = {
    "install": "complete -o default -o nospace -C 'pdebench -sc query=bash --' pdebench",
    "uninstall": "complete -r pdebench",
}


def complete(word: str, from_bash: list[str]) -> int:
    action, _, shell = word.partition("=")
    if action not in _ACTIONS or shell not in _SHELLS:
        raise InputError(f"-sc {word}: write install=SHELL or uninstall=SHELL, with {', '.join(_SHELLS)}")
    if action == "query":
        line = os.environ.get("COMP_LINE", "")
        if from_bash:  # the command, the part of the word that bash will replace, and the word before
            line = line[: int(os.environ["COMP_POINT"])]
        kept = len(line.rpartition(" ")[2]) - len(from_bash[1]) if from_bash else 0
        print(*(option[kept:] for option in completions(line)), sep="\n")
    elif shell == "bash":
        print(_FOR_BASH[action])
    else:
        with Request().session() as session:
            session.main([word], flags=["--shell-completion"])
    return 0


def completions(line: str) -> list[str]:
    """Where there are none, the shell offers file names."""
    try:
        *before, word = shlex.split(line + "\0")[1:] or [""]
    except ValueError:  # inside quotes
        return []
    word = word.removesuffix("\0")
    key, equals, values = word.partition("=")
    if before[:1] in (["list"], ["check"]) and len(before) == 1:
        options = list(GROUPS) if before == ["list"] else names_in("problem")
    elif before and before[0] in COMMANDS:
        options = []
    elif equals:
        earlier = values[: values.rfind(",") + 1]
        options = [f"{key}={earlier}{name}" for name in names_in(key)] if key in GROUPS else []
    else:
        options = [*([] if before else COMMANDS), *(f"{group}=" for group in GROUPS), "hydra.run.dir="]
        with suppress(InputError):
            request = read_words([w for w in before if "=" in w])
            with request.session() as session:
                job = job_of(session.compose(request.first()), request)
            options += _keys(job.resolved(), "", word)
    return sorted({option for option in options if option.startswith(word)})


def _keys(values: dict[str, Any], prefix: str, word: str) -> Iterator[str]:
    for name, value in values.items():
        if not isinstance(value, dict):
            yield from [] if name in ("name", "description", "methods") else [f"{prefix}{name}="]
        elif word.startswith(f"{prefix}{name}."):
            yield from _keys(value, f"{prefix}{name}.", word)
        else:
            yield f"{prefix}{name}."
