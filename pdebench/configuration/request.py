"""What a user asks for, as words in Hydra's grammar."""

import itertools
import math
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException

from pdebench.configuration.overrides import Overrides
from pdebench.configuration.served import OWN
from pdebench.configuration.session import Session, one_line, quoted, session
from pdebench.errors import InputError
from pdebench.settings import SOLVER_GROUPS, TARGET

MAX_JOBS = 10_000
EDIT = "_edit_"
_CHOSEN_BY_NAME = ("problem", "experiment", *SOLVER_GROUPS)
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)


@dataclass
class Request:
    """Hydra's grammar has no room for a formula, a Greek key, or a shape that replaces another.

    Such an override is kept as an edit. Hydra gets a word that picks one of its values, to sweep over.
    """

    folders: list[Path] = field(default_factory=list)
    config_name: str = "config"
    words: list[str] = field(default_factory=list)
    edits: list[tuple[str, list[Any]]] = field(default_factory=list)

    def session(self) -> AbstractContextManager[Session]:
        return session(self.folders, self.config_name)

    def add(self, key: str, values: list[Any], as_typed: str | None = None) -> None:
        """More than one value makes a sweep. `as_typed` is the text of the values, if Hydra can read it."""
        bare = key.lstrip("+~")
        if bare in [f"{group}.{own}" for group in SOLVER_GROUPS for own in ("name", "methods")]:
            raise InputError(f"'{key}' cannot be set; choose with {bare.split('.')[0]}=NAME")
        if bare in _CHOSEN_BY_NAME:
            self._choose(key, values)
            return
        are_single = not any(isinstance(value, dict | list) for value in values)
        suits_hydra = (
            _PLAIN_KEY.fullmatch(key) and are_single
            if bare.startswith("problem.")
            else _PLAIN_KEY.fullmatch(bare)
        )
        if suits_hydra and key[0] != "~" and (text := as_typed or _literals(values)):
            self.words.append(f"{key}={text}")
        else:
            self.words.append(f"+{EDIT}{len(self.edits)}={','.join(map(str, range(len(values))))}")
            self.edits.append((key, values))

    def _choose(self, key: str, values: list[Any]) -> None:
        """`network={name: mlp, width: 20}` is `network=mlp network.width=20`."""
        group = key.lstrip("+~")
        if group in SOLVER_GROUPS and len(values) == 1 and isinstance(options := values[0], dict):
            if name := options.get("name", OWN if TARGET in options else None):
                self._choose(group, [name])
            for option in options:
                if option != "name":
                    self.add(f"{group}.{option}", [options[option]])
        elif key == "experiment" and values == [None]:
            return
        elif key[0] == "~" or any(value is None or isinstance(value, dict | list) for value in values):
            raise InputError(f"{key}: expected the name of a choice; see `pdebench list {group}`")
        else:
            # A problem's path is no path of Hydra's.
            names = [quote(str(value), "" if group == "problem" else "/") for value in values]
            self.words.append(f"{group}={','.join(n if _is_read_bare(n) else quoted(n) for n in names)}")

    def overrides_of(self, words: Sequence[str]) -> Overrides:
        """One job's words, in their order, as the user gave them."""
        found: Overrides = {}
        for word in parsed(words):
            key, value = word.get_key_element(), word.value()
            if key.startswith(f"+{EDIT}"):
                key, values = self.edits[int(key.removeprefix(f"+{EDIT}"))]
                value = values[int(str(value))]
            found[key] = value
        return found

    def single(self) -> list[str]:
        for word in parsed(self.words):
            if word.is_sweep_override():
                (key,) = self.overrides_of(_choices(word)[:1])
                raise InputError(
                    f"{key} has several values. Add -m to run each, write a list as [a,b], or write a "
                    "decimal number with a point."
                )
        return self.words

    def first(self) -> list[str]:
        return [_choices(word)[0] for word in parsed(self.words)]

    def combinations(self, params: dict[str, Any], loader: ConfigLoader) -> list[list[str]]:
        """Of hydra.sweeper.params and the words, in the order of Hydra's basic sweeper."""
        words = parsed([*(f"{key}={own}" for key, own in params.items()), *self.words], loader)
        for word in words:
            if word.is_sweep_override() and not word.is_discrete_sweep():
                raise InputError(f"{word.input_line}: list the values, or choose hydra/sweeper=optuna")
        lists = {word.get_key_element(): _choices(word) for word in words}.values()
        if math.prod(map(len, lists)) > MAX_JOBS:
            raise InputError(f"a sweep has at most {MAX_JOBS:,} jobs; give fewer values, or split it")
        return [list(row) for row in itertools.product(*lists)]


def parsed(words: Sequence[str], loader: ConfigLoader | None = None) -> list[Override]:
    try:
        return OverridesParser.create(loader).parse_overrides([*words])
    except HydraException as error:
        raise InputError(one_line(error)) from None


def _choices(word: Override) -> list[str]:
    """An interval is stood for by its start."""
    key = word.get_key_element()
    if not word.is_sweep_override():
        return [str(word.input_line)]
    if not word.is_discrete_sweep():
        return [f"{key}={word.value().start}"]  # type: ignore[union-attr]
    if word.is_hydra_override():
        raise InputError(f"{word.input_line}: Hydra's own settings cannot be swept")
    return [f"{key}={value}" for value in itertools.islice(word.sweep_string_iterator(), MAX_JOBS + 1)]


def _is_read_bare(name: str) -> bool:
    return (
        name[:1].isalpha() and name.lower() not in ("nan", "inf", "null", "true", "false") and "~" not in name
    )


def _literals(values: list[Any]) -> str | None:
    """None if Hydra would not read them back."""

    def literal(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ",".join(f"{key}:{literal(own)}" for key, own in value.items()) + "}"
        if isinstance(value, list):
            return f"[{','.join(map(literal, value))}]"
        return quoted(value) if isinstance(value, str) else "null" if value is None else repr(value)

    texts = [*map(literal, values)]
    try:
        is_read = [word.value() for word in parsed([f"key={text}" for text in texts])] == values
    except InputError:
        return None
    return ",".join(texts) if is_read else None
