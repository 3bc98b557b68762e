"""Measure the rows of tests/tables/*.yaml, one job on each core, and write docs/tables.md.

Rows and seeds that are not measured are shown with their recorded figures. The exit status is 1 when
a measured row is worse than its limit, or much worse than recorded.
"""

import argparse
import hashlib
import shutil
import statistics
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cores import available_cores, keep_to_core
from table_rows import ROOT, Measurement, ResultTable, Row, figures, read_table, run_job, table_names

from pdebench.runs.tables import Cell, Table

INTRODUCTION = """\
# Published figures beside ours

`scripts/tables` measures these rows and writes this page; `scripts/tables NAME` does one table.
Each run has one CPU core. Lower is better. A row holds when its median over the seeds is at or below
its target, or the published figure where it has no target. [Testing](testing.md) has the details.
"""

Job = tuple[tuple[str, ...], int]  # overrides and seed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/tables", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="NAME", help=f"default: {' '.join(table_names())}")
    parser.add_argument("--rows", default="", metavar="TEXT", help="only rows whose name holds this text")
    parser.add_argument("--seeds", metavar="0,1", help="only these of each row's seeds")
    parser.add_argument("--record", action="store_true", help="store the figures in tests/tables/recorded")
    parser.add_argument(
        "--reuse", action="store_true", help="keep the runs in outputs/tables, and finish them"
    )
    parser.add_argument("--render", action="store_true", help="run nothing; write the page from the record")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(table_names()):
        parser.error(f"no table {', '.join(unknown)}; choose from {', '.join(table_names())}")
    return arguments


def chosen_seeds(row: Row, arguments: argparse.Namespace) -> list[int]:
    if arguments.render or arguments.rows not in row.name:
        return []
    return [seed for seed in row.seeds if not arguments.seeds or str(seed) in arguments.seeds.split(",")]


def run_jobs(jobs: list[Job], reuse: bool) -> dict[Job, dict[str, Any]]:
    def run(job: Job) -> dict[str, Any]:
        words, seed = job
        path = ROOT / "outputs" / "tables" / f"{hashlib.sha256(repr(words).encode()).hexdigest()[:12]}-{seed}"
        if not reuse:
            shutil.rmtree(path, ignore_errors=True)
        report = run_job(words, seed, path)
        seconds = report.get("seconds", {}).get("total", 0)
        print(
            f"{seconds:5.0f} s {report['status']:10} {' '.join(words)} seed={seed} {report['reason'] or ''}",
            flush=True,
        )
        return report

    cores = available_cores()
    with ThreadPoolExecutor(len(cores), initializer=lambda: keep_to_core(cores.pop())) as pool:
        return dict(zip(jobs, pool.map(run, jobs), strict=True))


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


def section(table: ResultTable, measured: dict[str, dict[int, Measurement]]) -> str:
    cells = Table([row_cells(row, table.updated(row, measured)) for row in table.rows], {})
    about = f"{table.description.strip()} Command: `scripts/tables {table.name}`.".strip()
    return f"## {table.title}\n\n{about}\n\n{cells.as_markdown()}"


def main() -> int:
    arguments = parse_arguments()
    chosen = [read_table(name) for name in arguments.tables or table_names()]
    jobs = [
        (row.words, seed) for table in chosen for row in table.rows for seed in chosen_seeds(row, arguments)
    ]
    reports = run_jobs(sorted(dict.fromkeys(jobs), key=lambda job: job[1]), arguments.reuse)

    faults, measured = [], {}
    for table in chosen:
        measured[table.name] = {
            row.name: {seed: row.measurement(reports[row.words, seed]) for seed in seeds}
            for row in table.rows
            if (seeds := chosen_seeds(row, arguments))
        }
        for row in table.rows:
            if new := measured[table.name].get(row.name):
                print(f"{row.name}: {' '.join(f'{figure:.2e}' for figure in figures(new))}")
                faults += row.faults(new, table.recorded[row.name])
        if arguments.record:
            # Read again: another part of this table may have been recorded in the meantime.
            read_table(table.name).record(measured[table.name])
    sections = [section(read_table(name), measured.get(name, {})) for name in table_names()]
    (ROOT / "docs" / "tables.md").write_text("\n".join([INTRODUCTION, *sections]), encoding="utf-8")
    for fault in faults:
        print(f"SHORT {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
