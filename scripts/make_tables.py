"""Measure the rows of tests/tables/*.yaml, one job on each core, and write docs/tables.md.

Rows and seeds that are not measured are shown with their recorded figures. The exit status is 1 when
a measured row is worse than its limit, or much worse than recorded.
"""

import argparse
import statistics
import sys
from collections import Counter, defaultdict

from jobs import ROOT, Measurement, Record, chosen_seeds, exit_status, parse_options, run_jobs, write_record
from table_rows import ResultTable, Row, figures, read_table, table_names

from pdebench.runs.tables import Cell, Table

INTRODUCTION = """\
# Published figures beside ours

`scripts/tables` measures these rows and writes this page; `scripts/tables NAME` does one table.
Each run has one CPU core. Lower is better. A row holds when its median over the seeds is at or below
its target, or the published figure where it has no target. [Testing](testing.md) has the details.
"""


def row_cells(row: Row, measurements: dict[int, Measurement]) -> dict[str, Cell]:
    values = figures(measurements)
    statuses = Counter(entry["status"] for entry in measurements.values())
    return {
        "row": row.name,
        "figure": f"{row.metric} against {row.against:g}" if row.against else row.metric,
        "published": row.published(),
        "target": row.target,
        "our median": statistics.median(values) if values else None,
        "our worst": max(values, default=None),
        "runs": ", ".join(f"{count} {status}" for status, count in statuses.items()) or "not measured",
        "holds": ("no" if row.faults(measurements, {}) else "yes") if values else None,
        "settings": " ".join(row.overrides),
    }


def section(table: ResultTable, measured: Record) -> str:
    record = table.record(measured)
    cells = Table([row_cells(row, record[row.name]) for row in table.rows], {})
    about = f"{table.description.strip()} Command: `scripts/tables {table.name}`.".strip()
    return f"## {table.title}\n\n{about}\n\n{cells.as_markdown()}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/tables", description=__doc__)
    parser.add_argument("--rows", default="", metavar="TEXT", help="only rows whose name holds this text")
    options = parse_options(parser, table_names())
    rows = [
        (table, row, seeds)
        for table in map(read_table, options.names)
        for row in table.rows
        if options.rows in row.name and (seeds := chosen_seeds(row.seeds, options))
    ]
    reports = run_jobs([(row.words, seed) for _, row, seeds in rows for seed in seeds], options.reuse)

    faults, measured = [], defaultdict(dict)
    for table, row, seeds in rows:
        new = measured[table.name][row.name] = {
            seed: row.measurement(reports[row.words, seed]) for seed in seeds
        }
        print(f"{row.name}: {' '.join(f'{figure:.2e}' for figure in figures(new))}")
        faults += row.faults(new, table.record()[row.name], excusing=row.missed)
        if options.record:
            write_record(table.record_file, table.record({row.name: new}))
    sections = [section(read_table(name), measured[name]) for name in table_names()]
    (ROOT / "docs" / "tables.md").write_text("\n".join([INTRODUCTION, *sections]), encoding="utf-8")
    return exit_status(faults)


if __name__ == "__main__":
    sys.exit(main())
