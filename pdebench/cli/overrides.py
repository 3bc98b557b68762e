"""KEY=VALUE words: Hydra's grammar where it applies, and YAML for formulas, which Hydra cannot read bare."""

import itertools
import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Glob

from pdebench.cli.parser import COMMANDS
from pdebench.configuration.catalog import names_in
from pdebench.configuration.overrides import Overrides
from pdebench.configuration.request import MAX_JOBS, Request, parsed
from pdebench.configuration.session import quoted
from pdebench.errors import InputError, located, suggestion
from pdebench.yaml_text import parse_yaml


def is_for_hydra(word: str) -> bool:
    return bool(re.match(r"[+~]*hydra[./]", word))


def read_request(command: Namespace, more: Sequence[str] = ()) -> Request:
    return read_words([*more, *command.overrides], command.config_dir, command.config_name)


def read_words(words: Sequence[str], folders: Sequence[Path] = (), config_name: str = "config") -> Request:
    request = Request([folder.expanduser().resolve() for folder in folders], config_name)
    for word in words:
        key, _, text = word.partition("=")
        if is_for_hydra(word):
            is_bare_path = key.endswith("dir") and not text.startswith(("'", '"'))
            request.words.append(f"{key}={quoted(text)}" if is_bare_path else word)
        else:
            request.add(key, *_values(word, request.folders))
    return request


def read_changes(words: Sequence[str]) -> Overrides:
    """For a job that is composed already."""
    changes = {}
    for word in words:
        key, (values, _) = word.partition("=")[0], _values(word, [])
        if len(values) > 1:
            raise InputError(f"{key} has {len(values)} values, and a run resumes with one")
        changes[key] = values[0]
    return changes


def _values(word: str, folders: list[Path]) -> tuple[list[Any], str | None]:
    """Also their text, if Hydra can read it."""
    key, equals, text = word.partition("=")
    if key.startswith("~"):
        return [None], None
    if not equals or not key:
        is_problem = word.lower().endswith((".yaml", ".yml")) or word in names_in("problem", folders)
        fix = f"Write problem={word}" if is_problem else suggestion(word, COMMANDS)
        raise InputError(f"'{word}' is neither KEY=VALUE nor a command. {fix}")
    if key == "problem" and text.lower().endswith((".yaml", ".yml")) and Path(text).is_file():
        return [text], None
    with located(f"{word:.200}"):
        values, is_read = _read(key, text, folders)
        if not values:
            raise InputError("this gives no values")
    return values, text if is_read else None


def _read(key: str, text: str, folders: list[Path]) -> tuple[list[Any], bool]:
    try:
        (override,) = parsed([f"key={text}"])
    except InputError, RecursionError:
        return parse_yaml(f"[{text}]") if text[0] in "[{'\"" else _formulas(text), False
    if isinstance(value := override.value(), Glob):
        return value.filter(names_in(key, folders)), False
    if override.is_discrete_sweep():
        texts = itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
        return [own.value() for own in parsed([f"key={own}" for own in texts])], True
    return [value], True


def _formulas(text: str) -> list[str]:
    """`text` cut at the commas that no bracket encloses."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces]
