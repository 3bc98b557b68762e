"""Users' CSV files as named columns of numbers, however a spreadsheet or a script saved them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from pdebench.errors import InputError
from pdebench.tabular.header import Header, absent_header, named_header, no_header
from pdebench.tabular.numbers import Columns, Numbers, is_number

_CHUNK_ROWS = 50_000
_HEADER_WITHIN = 100  # lines
_SIMPLE_UNIT = r"[nuµμmckMG]?(m|s|g|K|Pa|V|A|W|N|J|mol|h|min|bar|rad|deg|°?[CF]|%)[-^\d²³]*[/*· ]?"
_UNIT = re.compile(rf"-?|\[.*\]|\(\D.*\)|(1/)?({_SIMPLE_UNIT}){{1,4}}")  # in a row of units below the header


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
        header = named_header(top, required, optional) or (headerless and absent_header(top, required))
        if not header:
            raise InputError(no_header(top, required, optional))
        rows = _rows(chain(top[header.lines :], text), header)
        numbers = Numbers(header.delimiter, missing_ok)
        chunk = list(islice(rows, _CHUNK_ROWS))
        if not chunk:
            raise InputError(
                f"there are no rows of numbers below the header in line {header.lines}; add some"
            )
        while chunk:
            cells = {name: [row[index] for _, row in chunk] for name, index in header.columns.items()}
            yield numbers.convert(cells, [line for line, _ in chunk])
            chunk = list(islice(rows, _CHUNK_ROWS))


def _rows(lines: Iterable[str], header: Header) -> Iterator[tuple[int, list[str]]]:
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
                len(row) == width and any(map(is_number, row[1:]))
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


def _is_row(line: str, header: Header) -> bool:
    cells = line.split(header.delimiter)
    return len(cells) >= len(header.cells) and any(map(is_number, cells))
