"""Run pdebench and its rivals in turn on all cores, time its other features, and write docs/benchmarks.md.

Use a quiet machine. What is not run is shown from the record; compare times only within one machine.
"""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from contest import INTERFACES, PROBLEMS, core_count, error_of, scoring_points
from features import FEATURES, time_feature
from timing import PDEBENCH, timed

from pdebench.yaml_text import parse_yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RECORD = HERE / "recorded.json"


Point = dict[str, float]  # seconds, megabytes and error


def problem_words(problem: str) -> list[str]:
    if problem == "skew_ellipsoid":
        sides = zip(("inner", "outer"), INTERFACES[problem], strict=False)
        return [
            "problem=ellipsoid",
            *(f"problem.regions.{side}.exact.u={formula}" for side, formula in sides),
        ]
    return [f"problem={ROOT / 'tests/cases/burgers.yaml' if problem == 'burgers' else problem}"]


def run_ours(problem: str, setting: dict[str, Any], seed: int, scratch: Path) -> list[Point]:
    """The whole command, to its exit: checks, the error estimate and the run's folder are on the clock."""
    words = [f"{key}={value}" for key, value in setting.items()] + [f"seed={seed}", "plots=false"]
    command = [*PDEBENCH, *problem_words(problem), *words, f"hydra.run.dir={scratch / 'run'}"]
    cost = timed(command, scratch)
    if cost.pop("status"):
        return []
    points = scoring_points(problem)
    header = "x,t" if problem == "burgers" else ",".join("xyz"[: points.shape[1]])
    np.savetxt(scratch / "points.csv", points, delimiter=",", header=header, comments="")
    table = subprocess.check_output([*PDEBENCH, "eval", scratch / "run", scratch / "points.csv"], text=True)
    values = np.loadtxt(table.splitlines()[1:], delimiter=",")[:, -1]
    return [cost | {"error": error_of(problem, values)}]


def rival_python(name: str, installs: list[list[str]], place: Path) -> Path:
    python, stamp = place / name / "bin" / "python", place / name / "installed"
    if not stamp.exists() or stamp.read_text() != repr(installs):
        subprocess.run([sys.executable, "-m", "venv", place / name], check=True)
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        stamp.write_text(repr(installs))
    return python


def run_rival(
    command: list[Path], problem: str, setting: dict[str, Any], seed: int, scratch: Path
) -> list[Point]:
    output = scratch / "points.jsonl"
    output.touch()
    order = {
        "problem": problem,
        "setting": setting,
        "seed": seed,
        "output": str(output),
        "started": time.time(),
    }
    timed([*command, json.dumps(order)], scratch)
    return [json.loads(line) for line in output.read_text().splitlines()]


def measure(
    solver: str, plan: dict[str, Any], problem: str, options: argparse.Namespace
) -> list[list[Point]]:
    """For each seed, what all the solver's settings gave."""
    if "install" in plan:
        command = [rival_python(solver, plan["install"], options.venvs), HERE / f"with_{solver}.py"]
    by_seed: list[list[Point]] = []
    for seed in range(min(options.seeds, plan.get("repeats", {}).get(problem, options.seeds))):
        by_seed.append([])
        for setting in plan["runs"][problem][: 1 if options.smoke else None]:
            setting = setting | {"budget": 0.001} if options.smoke and "budget" in setting else setting
            with tempfile.TemporaryDirectory() as folder:
                job = problem, setting, seed, Path(folder)
                points = run_rival(command, *job) if "install" in plan else run_ours(*job)
                points = [point for point in points if np.isfinite(point["error"])]
                outcome = points[-1] if points else "no answer:\n" + Path(folder, "log").read_text()[-1500:]
            print(problem, solver, setting, f"seed={seed}", outcome, flush=True)
            by_seed[-1] += [{key: float(f"{value:.3g}") for key, value in point.items()} for point in points]
    return by_seed


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if "model name" in line] if info.exists() else []
    return f"{core_count()} cores of {names[0].partition(':')[2].strip() if names else platform.machine()}"


def main() -> None:
    plans = parse_yaml((HERE / "settings.yaml").read_bytes())
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--problems", nargs="*", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument("--features", nargs="*", choices=list(FEATURES), default=list(FEATURES))
    parser.add_argument("--solvers", nargs="+", choices=list(plans), default=list(plans))
    parser.add_argument("--seeds", type=int, default=5, metavar="COUNT")
    parser.add_argument(
        "--venvs", type=Path, default=ROOT / ".venv-rivals", help="where the rivals are installed"
    )
    parser.add_argument(
        "--smoke", action="store_true", help="each solver's cheapest run only; record nothing"
    )
    parser.add_argument("--render", action="store_true", help="run nothing; write the page from the record")
    options = parser.parse_args()
    options.venvs, options.seeds = options.venvs.resolve(), 1 if options.smoke else options.seeds
    record = json.loads(RECORD.read_bytes()) if RECORD.exists() else {"contest": {}, "features": {}}

    def keep(section: str, group: str, name: str, figures: dict[str, Any]) -> None:
        record[section].setdefault(group, {})[name] = figures | {"machine": machine()}
        if not options.smoke:
            RECORD.write_text(json.dumps(record) + "\n")

    for problem in [] if options.render else options.problems:
        for solver in (name for name in options.solvers if problem in plans[name]["runs"]):
            keep("contest", problem, solver, {"seeds": measure(solver, plans[solver], problem, options)})
    for feature in [] if options.render or options.smoke else options.features:
        for size, row in FEATURES[feature].items():
            keep("features", feature, size, time_feature(row))
            print(feature, size, record["features"][feature][size], flush=True)
    if not options.smoke:
        # Imported last: a child's peak memory is never below that of the process that started it.
        from benchmark_page import write_page

        write_page(record, ROOT / "docs")


if __name__ == "__main__":
    main()
