"""Users' CSV files as named columns of numbers, however a spreadsheet or a script saved them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from pdebench.errors import InputError

Columns = dict[str, np.ndarray]

_CHUNK_ROWS = 50_000
_HEADER_WITHIN = 100  # lines
_DELIMITERS = (";", "\t", ",", "|", " ")
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "–", "—"}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d+|\d+\.?|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", re.ASCII)
_DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is either about one or about a thousand
_SIMPLE_UNIT = r"[nuµμmckMG]?(m|s|g|K|Pa|V|A|W|N|J|mol|h|min|bar|rad|deg|°?[CF]|%)[-^\d²³]*[/*· ]?"
_UNIT = re.compile(rf"-?|\[.*\]|\(\D.*\)|(1/)?({_SIMPLE_UNIT}){{1,4}}")  # in a row of units below the header
_SPELLINGS = str.maketrans("−–’d\u00a0\u202f\u2009", "--'e   ")


def read_table(
    data: bytes,
    required: Sequence[str],
    optional: Sequence[str] = (),
    missing_ok: Collection[str] = (),
    headerless: bool = False,
) -> Columns:
    """The `required` columns and those of `optional` that exist; other columns are ignored.

    An empty cell is nan in the columns `missing_ok`. With `headerless`, a file that holds just the required
    columns, in order, needs no header.
    """
    chunks = list(read_chunks(io.BytesIO(data), required, optional, missing_ok, headerless))
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def read_chunks(
    stream: BinaryIO,
    required: Sequence[str],
    optional: Sequence[str] = (),
    missing_ok: Collection[str] = (),
    headerless: bool = False,
) -> Iterator[Columns]:
    """`read_table` in bounded memory, some rows at a time."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
        top = list(islice(text, _HEADER_WITHIN))
        header = _named_header(top, required, optional) or (headerless and _absent_header(top, required))
        if not header:
            raise InputError(_no_header(top, required, optional))
        rows = _rows(chain(top[header.lines :], text), header)
        numbers = _Numbers(header.delimiter, missing_ok)
        chunk = list(islice(rows, _CHUNK_ROWS))
        if not chunk:
            raise InputError(
                f"there are no rows of numbers below the header in line {header.lines}; add some"
            )
        while chunk:
            cells = {name: [row[index] for _, row in chunk] for name, index in header.columns.items()}
            yield numbers.convert(cells, [line for line, _ in chunk])
            chunk = list(islice(rows, _CHUNK_ROWS))


@dataclass(frozen=True)
class _Header:
    lines: int  # up to and including the header
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _named_header(top: list[str], required: Sequence[str], optional: Sequence[str]) -> _Header | None:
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
                return _Header(number, delimiter, cells, {name: at[0] for name, at in places.items()})
    return None


def _numbers_follow(lines: list[str]) -> bool:
    return any(map(_is_number, next((line for line in lines if line.strip()), "").replace('"', " ").split()))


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


def _absent_header(top: list[str], required: Sequence[str]) -> _Header | None:
    for number, line in enumerate(top):
        readings = [[cell for cell in _cells(line, mark) if cell.strip()] for mark in _DELIMITERS]
        for delimiter, cells in zip(_DELIMITERS, readings, strict=True):
            if len(cells) == len(required) and all(map(_is_number, cells)):
                return _Header(
                    number, delimiter, list(required), {name: i for i, name in enumerate(required)}
                )
        # Neither a faulty first row nor a faulty header may pass for a title.
        starts_with_number = any(cells and _is_number(cells[0]) for cells in readings)
        if starts_with_number or any(_places(cells, list(required)) for cells in readings[:-1]):
            return None
    return None


def _no_header(top: list[str], required: Sequence[str], optional: Sequence[str]) -> str:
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


def _rows(lines: Iterable[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows of data with their line numbers, each as wide as the header or wider."""
    spaced, width = header.delimiter == " ", len(header.cells)
    if spaced:
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    is_first, line = True, header.lines
    try:
        for row in reader:
            start, line = line + 1, header.lines + reader.line_num
            text = "".join(row).strip()
            is_comment = text.startswith(("#", "%", "```")) and not (
                len(row) == width and any(map(_is_number, row[1:]))
            )
            if not text.strip("\x1a") or is_comment or row == header.cells:
                continue
            if line > start and any(_is_row(part, header) for part in text.splitlines()[1:]):
                raise InputError(f"line {start}: a quotation mark is not closed; close or remove it")
            if len(row) != width and ("".join(row[width:]).strip() or (spaced and len(row) < width)):
                raise InputError(
                    f"line {start}: {header.delimiter.join(row)!r:.100} has {len(row)} cells, but the "
                    f"table has {width} columns. With decimal commas, separate the cells by semicolons"
                )
            row += [""] * (width - len(row))
            holds_units = is_first and all(_UNIT.fullmatch(row[i].strip()) for i in header.columns.values())
            is_first = False
            if not holds_units:
                yield start, row
    except csv.Error as error:
        raise InputError(f"line {line + 1}: {error}; look for a quotation mark that is not closed") from None


def _is_row(line: str, header: _Header) -> bool:
    cells = line.split(header.delimiter)
    return len(cells) >= len(header.cells) and any(map(_is_number, cells))


def _spelt(cell: str) -> str:
    return cell.strip().removeprefix("'").lower().translate(_SPELLINGS)


def _is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(_spelt(cell)) or _GROUPED.fullmatch(_spelt(cell)))


def _has_decimal(text: str, mark: str) -> bool:
    marks = re.findall("[.,]", text)
    return marks[-1] == mark and marks.count(mark) == 1 and not _DOUBTFUL.fullmatch(text)


class _Numbers:
    """Converts cells, remembering which decimal marks the file has shown beyond doubt."""

    def __init__(self, delimiter: str, missing_ok: Collection[str]):
        self._delimiter, self._missing_ok = delimiter, missing_ok
        self._marks: set[str] = set()

    def convert(self, columns: dict[str, list[str]], lines: list[int]) -> Columns:
        for mark in {".", ","} - self._marks:
            if any(mark in cell and _has_decimal(_spelt(cell), mark) for cell in chain(*columns.values())):
                self._marks.add(mark)
        return {name: self._column(name, cells, lines) for name, cells in columns.items()}

    def _column(self, name: str, cells: list[str], lines: list[int]) -> np.ndarray:
        try:
            values = np.array(cells, float)
            if np.isfinite(values).all() and "," not in self._marks:
                return values
        except ValueError:
            values = np.empty(len(cells))
        for index, cell in enumerate(cells):
            try:
                values[index] = self._number(_spelt(cell), name in self._missing_ok)
            except ValueError as reason:
                raise InputError(
                    f"line {lines[index]}, column '{name}': {cell.strip()!r:.60} {reason}"
                ) from None
        return values

    def _number(self, text: str, may_be_blank: bool) -> float:
        if text in _BLANKS:
            if may_be_blank:
                return np.nan
            raise ValueError("gives no value; fill it in or remove the row")
        if _DOUBTFUL.fullmatch(text):
            usual = self._marks or ({".", ","} if self._delimiter == ";" else {"."})
            if text[-4] not in usual or len(self._marks) == 2:
                small, large = text.replace(",", "."), text.replace(text[-4], "")
                raise ValueError(
                    f"may mean {small} or {large}; use one decimal mark and no thousands separator"
                )
        elif grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not _PLAIN.fullmatch(text) or not np.isfinite(value := float(text.replace(",", "."))):
            raise ValueError("is not a finite number; write it like 1.5 or 2e-3, without a unit")
        return value
