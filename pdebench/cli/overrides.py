"""KEY=VALUE words: Hydra's grammar where it applies, and YAML for formulas, which Hydra cannot read bare."""

import itertools
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString, Transformer
from hydra.errors import HydraException

from pdebench.cli.parser import COMMANDS
from pdebench.configuration.catalog import names_in
from pdebench.configuration.overrides import Overrides
from pdebench.errors import InputError, located, suggestion
from pdebench.yaml_text import parse_yaml

MAX_JOBS = 10_000


@dataclass
class Words:
    for_hydra: list[str] = field(default_factory=list)
    for_jobs: list[str] = field(default_factory=list)
    values: dict[str, list[Any]] = field(default_factory=dict)  # more than one value makes a sweep

    def single(self) -> Overrides:
        for key, values in self.values.items():
            if len(values) > 1:
                raise InputError(
                    f"{key} has {len(values)} values. Add -m to run each, write a list as [a,b], "
                    "or write a decimal number with a point."
                )
        return self.combinations()[0]

    def combinations(self) -> list[Overrides]:
        if math.prod(map(len, self.values.values())) > MAX_JOBS:
            raise InputError(f"a sweep has at most {MAX_JOBS:,} jobs; give fewer values, or split it")
        return [dict(zip(self.values, row, strict=True)) for row in itertools.product(*self.values.values())]


def read_words(words: list[str]) -> Words:
    read = Words()
    for word in words:
        key, equals, text = word.partition("=")
        if re.match(r"[+~]*hydra[./]", key):
            is_bare_path = key.endswith("dir") and not text.startswith(("'", '"'))
            read.for_hydra.append(path_override(key, text) if is_bare_path else word)
            continue
        read.for_jobs.append(word)
        if key.startswith("~"):
            read.values[key] = [None]
        elif not equals or not key:
            is_problem = word.lower().endswith((".yaml", ".yml")) or word in names_in("problem")
            fix = f"Write problem={word}" if is_problem else suggestion(word, COMMANDS)
            raise InputError(f"'{word}' is neither KEY=VALUE nor a command. {fix}")
        else:
            with located(f"{word:.200}"):
                read.values[key] = _values(key, text)
    return read


def path_override(key: str, path: str) -> str:
    """Without quotes, Hydra refuses a path with an accent or a bracket, and reads 007 as 7."""
    return f"{key}={QuotedString(path, Quote.single).with_quotes()}"


def _values(key: str, text: str) -> list[Any]:
    if key == "problem" and text.lower().endswith((".yaml", ".yml")) and Path(text).is_file():
        return [text]
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
    except (HydraException, RecursionError):
        values = parse_yaml(f"[{text}]") if text[0] in "[{'\"" else _formulas(text)
    else:
        if isinstance(glob := override.value(), Glob):
            values = glob.filter(names_in(key))
        elif override.is_discrete_sweep():
            values = list(itertools.islice(override.sweep_iterator(Transformer.identity), MAX_JOBS + 1))
            values = [override._convert_value(value) for value in values]
        elif override.is_sweep_override():
            raise InputError("list the values, as in a,b,c or range(0,5)")
        else:
            values = [override.value()]
    if not values:
        raise InputError("this gives no values")
    return values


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
