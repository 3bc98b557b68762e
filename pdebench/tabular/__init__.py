"""Users' CSV files as named columns of numbers, however a spreadsheet or a script saved them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from pdebench.errors import InputError, note, utf8_only
from pdebench.tabular.header import Header, absent_header, holds_rows, named_header, no_header
from pdebench.tabular.numbers import Columns, Numbers, is_number

_CHUNK_ROWS = 50_000
_HEADER_WITHIN = 100  # lines
_SIMPLE_UNIT = r"[nuµμmckMG]?(m|s|g|K|Pa|V|A|W|N|J|mol|h|min|bar|rad|deg|°?[CF]|%)[-^\d²³]*[/*· ]?"
_COMMENT = re.compile(r"%|```|#(?!N/A\b|[A-Z/0]+[!?])")  # #N/A and #DIV/0! are a spreadsheet's values
_SUMMARY = re.compile(r"(?i)((sub|grand )?totals?|sum(me)?|gesamt|mean|average|avg|median|mittelwert):?")
_UNIT = re.compile(rf"-?|\[.*\]|\(\D.*\)|(1/)?({_SIMPLE_UNIT}){{1,4}}")  # in a row of units below the header


def read_table(
    data: bytes, required: Sequence[str], optional: Sequence[str] = (), missing_ok: Collection[str] = ()
) -> Columns:
    """The `required` columns and those of `optional` that exist; other columns are ignored.

    An empty cell is nan in the columns `missing_ok`.
    """
    return joined([*read_chunks(io.BytesIO(data), required, optional, missing_ok)])


def joined(chunks: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def read_chunks(
    stream: BinaryIO,
    required: Sequence[str],
    optional: Sequence[str] = (),
    missing_ok: Collection[str] = (),
    headerless: bool = False,
    reserved: Sequence[str] = (),
) -> Iterator[Columns]:
    """`read_table` in bounded memory, some rows at a time.

    With `headerless`, a file that holds just the required columns, in order, needs no header. A column with
    a `reserved` name is not read, nor taken for one whose name differs in case.
    """
    with utf8_only(), io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        top = list(islice(text, _HEADER_WITHIN))
        header = named_header(top, required, optional, reserved)
        if not (header := header or (absent_header(top, required) if headerless else None)):
            raise InputError(no_header(top, required, [*optional, *reserved]))
        unread = [cell for i, cell in enumerate(header.cells) if cell and i not in header.columns.values()]
        if unread and (absent := [name for name in missing_ok if name not in header.columns]):
            note(f"no column is named {', '.join(absent)}, and these are not read: {', '.join(unread):.200}")
        rows = _rows(chain(top[header.lines :], text), header)
        numbers = Numbers(header.delimiter, missing_ok)
        chunk = list(islice(rows, _CHUNK_ROWS))
        if not chunk:
            raise InputError(
                f"there are no rows of numbers below the header in line {header.lines}; add some. A row that "
                "starts with # or % is a comment"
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
    first: list[str] | None = None
    line = header.lines
    try:
        for row in reader:
            start, line = line + 1, header.lines + reader.line_num
            if not "".join(row).strip().strip("\x1a") or row == header.cells:
                continue
            if line > start and holds_rows(row, header.delimiter, width):
                raise InputError(f"line {start}: a quotation mark is not closed; close or remove it")
            label = next(filter(None, map(str.strip, row)))
            # Where the first row has such a label too, the column names a statistic and all rows are data.
            is_summary = first and _SUMMARY.fullmatch(label) and not any(map(_SUMMARY.fullmatch, first))
            if is_summary or _COMMENT.match(row[0].lstrip()):
                if is_summary or (len(row) == width and any(map(is_number, row[1:]))):
                    note(f"line {start} starts with {label!r:.40}, and is left out")
                continue
            if len(row) != width and ("".join(row[width:]).strip() or (spaced and len(row) < width)):
                raise InputError(
                    f"line {start}: {header.delimiter.join(row)!r:.100} has {len(row)} cells, but the "
                    f"table has {width} columns. With decimal commas, separate the cells by semicolons"
                )
            row += [""] * (width - len(row))
            if first or not all(_UNIT.fullmatch(row[i].strip()) for i in header.columns.values()):
                first = first or row
                yield start, row
    except csv.Error as error:
        raise InputError(f"line {line + 1}: {error}; look for a quotation mark that is not closed") from None
