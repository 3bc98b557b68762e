"""Which line is a table's header, what separates its cells, and where the wanted columns stand."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pdebench.errors import InputError, note
from pdebench.tabular.numbers import is_number

_DELIMITERS = (";", "\t", ",", "|", " ")


@dataclass(frozen=True)
class Header:
    lines: int  # up to and including the header
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def _record(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The cells that start in the first line, and the number of lines that they take."""
    lines = [lines[0].strip()] if delimiter == " " else lines
    reader = csv.reader((line[:100_000] for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        return next(reader, []), reader.line_num
    except csv.Error:  # a quotation mark in a title has swallowed the rows
        return [], 1


def holds_rows(cells: list[str], delimiter: str, width: int) -> bool:
    """Whether what seems to be a quoted line break is followed by rows of the table."""
    rows = (line.split(delimiter) for line in "".join(cells).splitlines()[1:])
    return any(len(row) >= width and any(map(is_number, row)) for row in rows)


def named_header(
    top: list[str], required: Sequence[str], optional: Sequence[str], reserved: Sequence[str]
) -> Header | None:
    for number, line in enumerate(top, 1):
        line = line.lstrip("#%\ufeff")  # as NumPy and COMSOL write a header
        for delimiter in _DELIMITERS:
            # A title that mentions the columns in a sentence is followed by more text, not by numbers.
            if delimiter == " " and not _numbers_follow(top[number:]):
                continue
            cells, height = _record(
                [_without_units(line) if delimiter == " " else line, *top[number:]], delimiter
            )
            titles = [_without_units(cell).strip() for cell in cells]
            places = _places(titles, [*required, *optional, *reserved])
            if all(name in places for name in required):
                if holds_rows(cells, delimiter, len(cells)):
                    raise InputError(f"line {number}: a quotation mark is not closed; close or remove it")
                wanted = {name: at for name, at in places.items() if name not in reserved}
                for name, indices in wanted.items():
                    if len(indices) > 1:
                        raise InputError(
                            f"line {number}: there are {len(indices)} columns '{name}'; keep one"
                        )
                return Header(number + height - 1, delimiter, cells, {n: at[0] for n, at in wanted.items()})
    return None


def _numbers_follow(lines: list[str]) -> bool:
    return any(map(is_number, next((line for line in lines if line.strip()), "").replace('"', " ").split()))


def _without_units(text: str) -> str:
    return re.sub(r"\s*(\[[^\[\]]*\]|\([^()]*\))|[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))


def _places(titles: list[str], names: list[str]) -> dict[str, list[int]]:
    """Letter case is ignored only where it cannot matter: time t and temperature T may both be wanted."""
    spelt = {name: unicodedata.normalize("NFKC", name) for name in names}
    loose = [None if title in spelt.values() else title.casefold() for title in titles]
    if "time" in loose:  # beside it, T is a temperature
        loose = [None if title == "t" and "t" in names else title for title in loose]
    places = {
        name: [i for i, title in enumerate(titles) if title == spelling]
        or [i for i, title in enumerate(loose) if title == spelling.casefold()]
        for name, spelling in spelt.items()
    }
    return {name: indices for name, indices in places.items() if indices}


def absent_header(top: list[str], required: Sequence[str]) -> Header | None:
    for number, line in enumerate(top):
        readings = [[cell for cell in _record([line], mark)[0] if cell.strip()] for mark in _DELIMITERS]
        for delimiter, cells in zip(_DELIMITERS, readings, strict=True):
            if len(cells) == len(required) and all(map(is_number, cells)):
                if number and len(_record([top[number - 1]], delimiter)[0]) == len(cells):
                    note(f"line {number} is taken for a title, and the columns for {', '.join(required)}")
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
