"""Solve the problems of tests/cases, one job on each core, and write docs/cases.md.

Cases and seeds that are not run are shown with their recorded figures. The exit status is 1 when a run
misses its target, or its error is far above its estimate.
"""

import argparse
import math
import statistics
import sys

from case_rows import CASES, MOST_OPTIMISM, ROUNDING_LEVEL, Case, read_cases
from jobs import (
    ROOT,
    Measurement,
    chosen_seeds,
    exit_status,
    parse_options,
    read_record,
    run_jobs,
    write_record,
)

from pdebench.runs.tables import Cell, Table

SEEDS = (0, 1, 2)
RECORD = CASES / "recorded.json"
PAGE = """\
# Users' problems

`scripts/cases` solves each problem of `tests/cases/` on one CPU core with seeds 0 to 2, and writes this
page. The settings are the defaults, apart from `tol` where the table gives one. The error is ‖computed −
right‖ / ‖right − its mean‖ for the worst unknown. For a BSDE problem it is the relative error of the value.
For an inferred constant it is the distance from the true value, and the estimate is the standard error. A
run holds when it exits with 0, meets the target, and has an error of at most 10 times its estimate (3 times
for the parts; 4 standard errors), and has the right values at its spots.
An error within the right values' own does not count against
the estimate. "First attempt" is the error with seed 0 and at most 30 seconds, before any tuning on that
problem. Cases without a file in that folder are built in.

{solved}
## How good the estimate is

Inferred constants are left out, and so are errors within a reference's own. An error is measurable when it is
above {rounding:g}.

{calibration}
## Problems that must be refused, or called unreliable

{refused}"""


def solved_row(case: Case, runs: list[Measurement]) -> dict[str, Cell]:
    def figures(key: str) -> list[float]:
        return [math.inf if run[key] is None else run[key] for run in runs]

    row: dict[str, Cell] = {
        "case": case.name,
        "target": case.target,
        "tol": case.tol,
        "first attempt": case.first_attempt,
    }
    if not runs:
        return row | {"runs that hold": "not measured"}
    return row | {
        "runs that hold": f"{sum(not case.faults(run) for run in runs)} of {len(runs)}",
        "median error": case.target and statistics.median(figures("error")),
        "worst error": case.target and max(figures("error")),
        "median estimate": statistics.median(figures("estimate")),
        "median seconds": statistics.median(figures("seconds")),
    }


def refused_row(case: Case, runs: list[Measurement]) -> dict[str, Cell]:
    if not runs:
        return {"case": case.name, "holds": "not measured"}
    holds = "no" if any(map(case.faults, runs)) else "yes"
    return {
        "case": case.name,
        "holds": holds,
        "exit status": runs[0]["exit_status"],
        "message": runs[0]["message"],
    }


def calibration_row(title: str, runs: list[Measurement]) -> dict[str, Cell]:
    ratios = [run["error"] / run["estimate"] for run in runs]
    close = sum(1 / MOST_OPTIMISM <= ratio <= MOST_OPTIMISM for ratio in ratios)
    usable = [ratio for ratio, run in zip(ratios, runs, strict=True) if run["exit_status"] == 0]
    return {
        "runs": title,
        "count": len(runs),
        "estimate within 10 times, either way": f"{close / len(runs):.0%}" if runs else None,
        "worst error / estimate with exit status 0": max(usable, default=None),
    }


def page(runs: list[tuple[Case, list[Measurement]]]) -> str:
    solved = [(case, own) for case, own in runs if not case.refusal]
    pairs = [(case, run) for case, own in solved if not case.infer for run in own]
    pairs = [(case, run) for case, run in pairs if run["error"] is not None and run["estimate"]]
    judged = [run for case, run in pairs if run["error"] >= case.floor or case.floor == ROUNDING_LEVEL]
    above = [run for case, run in pairs if run["error"] >= case.floor]
    calibration = [calibration_row("all", judged), calibration_row("with a measurable error", above)]
    formats = {"median seconds": ".1f", "worst error / estimate with exit status 0": ".2g"}
    return PAGE.format(
        rounding=ROUNDING_LEVEL,
        solved=Table([solved_row(*entry) for entry in solved], formats).as_markdown(),
        calibration=Table(calibration, formats).as_markdown(),
        refused=Table([refused_row(case, own) for case, own in runs if case.refusal], {}).as_markdown(),
    )


def main() -> int:
    cases = read_cases()
    options = parse_options(argparse.ArgumentParser(prog="scripts/cases", description=__doc__), cases)
    chosen = [(cases[name], seed) for name in options.names for seed in chosen_seeds(SEEDS, options)]
    reports = run_jobs([(case.words, seed) for case, seed in chosen], options.reuse)
    faults, measured = [], {}
    for case, seed in chosen:
        run = measured.setdefault(case.name, {})[seed] = case.measurement(reports[case.words, seed])
        print(case.name, f"seed={seed}", run)
        faults += [f"{fault} (seed {seed})" for fault in case.faults(run)]
    record = read_record(RECORD, cases, measured)
    if options.record:
        write_record(RECORD, record)
    text = page([(case, list(record[name].values())) for name, case in cases.items()])
    (ROOT / "docs" / "cases.md").write_text(text, encoding="utf-8")
    return exit_status(faults)


if __name__ == "__main__":
    sys.exit(main())
