"""Cells as numbers, with either decimal mark."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np

from pdebench.errors import InputError

Columns = dict[str, np.ndarray]

_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "–", "—"}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d+|\d+\.?|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", re.ASCII)
_DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is either about one or about a thousand
_SPELLINGS = str.maketrans("−–’d\u00a0\u202f\u2009", "--'e   ")


def _spelt(cell: str) -> str:
    return cell.strip().removeprefix("'").lower().translate(_SPELLINGS)


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(_spelt(cell)) or _GROUPED.fullmatch(_spelt(cell)))


def _has_decimal(text: str, mark: str) -> bool:
    marks = re.findall("[.,]", text)
    return marks[-1] == mark and marks.count(mark) == 1 and not _DOUBTFUL.fullmatch(text)


class Numbers:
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
