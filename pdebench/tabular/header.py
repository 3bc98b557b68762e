"""Which line is a table's header, what separates its cells, and where the wanted columns stand."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pdebench.errors import InputError
from pdebench.tabular.numbers import is_number

_DELIMITERS = (";", "\t", ",", "|", " ")


@dataclass(frozen=True)
class Header:
    lines: int  # up to and including the header
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def named_header(top: list[str], required: Sequence[str], optional: Sequence[str]) -> Header | None:
    for number, line in enumerate(top, 1):
        line = line.lstrip("#%\ufeff")  # as NumPy and COMSOL write a header
        for delimiter in _DELIMITERS:
            cells = _cells(_without_units(line) if delimiter == " " else line, delimiter)
            # A title that mentions the columns in a sentence is followed by more text, not by numbers.
            if delimiter == " " and not _numbers_follow(top[number:]):
                continue
            places = _places([_without_units(cell).strip() for cell in cells], [*required, *optional])
            if all(name in places for name in required):
                for name, indices in places.items():
                    if len(indices) > 1:
                        raise InputError(
                            f"line {number}: there are {len(indices)} columns '{name}'; keep one"
                        )
                return Header(number, delimiter, cells, {name: at[0] for name, at in places.items()})
    return None


def _numbers_follow(lines: list[str]) -> bool:
    return any(map(is_number, next((line for line in lines if line.strip()), "").replace('"', " ").split()))


def _without_units(text: str) -> str:
    return re.sub(r"\s*(\[[^\[\]]*\]|\([^()]*\))|[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))


def _places(titles: list[str], names: list[str]) -> dict[str, list[int]]:
    """Letter case is ignored only where it cannot matter: time t and temperature T may both be wanted."""
    spelt = {name: unicodedata.normalize("NFKC", name) for name in names}
    loose = [None if title in spelt.values() else title.casefold() for title in titles]
    places = {
        name: [i for i, title in enumerate(titles) if title == spelling]
        or [i for i, title in enumerate(loose) if title == spelling.casefold()]
        for name, spelling in spelt.items()
    }
    return {name: indices for name, indices in places.items() if indices}


def absent_header(top: list[str], required: Sequence[str]) -> Header | None:
    for number, line in enumerate(top):
        readings = [[cell for cell in _cells(line, mark) if cell.strip()] for mark in _DELIMITERS]
        for delimiter, cells in zip(_DELIMITERS, readings, strict=True):
            if len(cells) == len(required) and all(map(is_number, cells)):
                return Header(number, delimiter, list(required), {name: i for i, name in enumerate(required)})
        # Neither a faulty first row nor a faulty header may pass for a title.
        starts_with_number = any(cells and is_number(cells[0]) for cells in readings)
        if starts_with_number or any(_places(cells, list(required)) for cells in readings[:-1]):
            return None
    return None


def no_header(top: list[str], required: Sequence[str], optional: Sequence[str]) -> str:
    lines = [(number, line.strip()) for number, line in enumerate(top, 1) if line.strip()]
    if any("\0" in line for _, line in lines):
        return "this is not UTF-8 text; save the table as 'CSV UTF-8'"
    if not lines:
        return f"the file is empty; it needs the columns {', '.join(required)}"
    found = [_places(re.findall(r"\w+", line), [*required, *optional]) for _, line in lines]
    best = max(range(len(lines)), key=lambda index: len(found[index]))
    absent = [name for name in required if name not in found[best]] or required
    number, line = lines[best]
    return (
        f"no column is named {', '.join(map(repr, absent))}: line {number} reads {line!r:.100}. "
        f"Start the table with a header that names the columns {', '.join(required)}"
    )
