"""One table as aligned text, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import re
from dataclasses import dataclass

Cell = str | int | float | None

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
} | {character: f"\\{character}" for character in "&%$#_{}"}


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Cell]]
    formats: dict[str, str]  # for the floats of a column; others are shown as 1.23e-04

    @property
    def columns(self) -> list[str]:
        """Those that hold something."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) is not None for row in self.rows)]

    def as_text(self) -> str:
        lines = self._shown()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        return "".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() + "\n" for line in lines)

    def as_csv(self) -> str:
        """With every digit."""
        columns = self.columns
        return csv_line(columns) + "".join(csv_line([row.get(name) for name in columns]) for row in self.rows)

    def as_markdown(self) -> str:
        lines = [[re.sub(r"[\\`*<>\[\]|&$~]|\b_|_\b", r"\\\g<0>", c) for c in line] for line in self._shown()]
        lines.insert(1, ["---"] * len(lines[0]))
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def as_latex(self) -> str:
        escape = str.maketrans(_LATEX)
        header, *body = [
            " & ".join(cell.translate(escape) for cell in line) + r" \\" for line in self._shown()
        ]
        opening = rf"\begin{{tabular}}{{{'l' * len(self.columns)}}}"
        return "\n".join([opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", ""])

    def _shown(self) -> list[list[str]]:
        columns = self.columns
        body = [
            [_show(row.get(name), self.formats.get(name, ".2e")) for name in columns] for row in self.rows
        ]
        return [[_show(name, "") for name in columns], *body]


def csv_line(cells: list[Cell] | list[str]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    guarded = [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in cells]
    csv.writer(text).writerow(guarded)
    return text.getvalue().removesuffix("\r\n") + "\n"


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(tuple("=+-@")) and not re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", text)


def _show(cell: Cell, float_format: str) -> str:
    if isinstance(cell, float):
        return format(cell, float_format)
    return "" if cell is None else "".join(c if c.isprintable() else " " for c in str(cell))
