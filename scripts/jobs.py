"""What scripts/tables and scripts/cases share: their options, single-core jobs, and a record by seed."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cores import available_cores, keep_to_core

from pdebench.runs.folder import RunFolder

ROOT = Path(__file__).resolve().parents[1]

Job = tuple[tuple[str, ...], int]  # overrides and seed
Measurement = dict[str, Any]  # what is kept of one run
Record = dict[str, dict[int, Measurement]]  # by row and seed


def parse_options(parser: argparse.ArgumentParser, names: Iterable[str]) -> argparse.Namespace:
    known = list(names)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {' '.join(known)}")
    parser.add_argument("--seeds", metavar="0,1", help="only these of the seeds")
    parser.add_argument("--record", action="store_true", help="store the figures, to be committed")
    parser.add_argument(
        "--reuse", action="store_true", help="keep the runs in outputs/checks, and finish them"
    )
    parser.add_argument("--render", action="store_true", help="run nothing; write the page from the record")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(known)}")
    options.names = options.names or known
    return options


def chosen_seeds(seeds: Iterable[int], options: argparse.Namespace) -> list[int]:
    if options.render:
        return []
    return [seed for seed in seeds if not options.seeds or str(seed) in options.seeds.split(",")]


def run_job(words: tuple[str, ...], seed: int, path: Path) -> dict[str, Any]:
    """result.json, with `folder` and `exit_status`. The command goes on from what `path` holds already."""
    folder = RunFolder(path)
    start = [*words, f"seed={seed}", "plots=false", f"hydra.run.dir={path}"]
    arguments = ["resume", str(path)] if folder.config.exists() else start
    done = subprocess.run([sys.executable, "-m", "pdebench", *arguments], capture_output=True, text=True)
    report = folder.read_result() or {"status": "failed", "reason": done.stderr.strip()[-1000:]}
    return report | {"folder": path, "exit_status": done.returncode}


def run_jobs(jobs: Iterable[Job], reuse: bool) -> dict[Job, dict[str, Any]]:
    def run(job: Job) -> dict[str, Any]:
        words, seed = job
        path = ROOT / "outputs" / "checks" / f"{hashlib.sha256(repr(words).encode()).hexdigest()[:12]}-{seed}"
        if not reuse:
            shutil.rmtree(path, ignore_errors=True)
        report = run_job(words, seed, path)
        seconds, reason = report.get("seconds", {}).get("total", 0), report["reason"] or ""
        print(f"{seconds:5.0f} s {report['status']:10} {' '.join(words)} seed={seed} {reason}", flush=True)
        return report

    cores, first_seeds_first = available_cores(), sorted(dict.fromkeys(jobs), key=lambda job: job[1])
    with ThreadPoolExecutor(len(cores), initializer=lambda: keep_to_core(cores.pop())) as pool:
        return dict(zip(first_seeds_first, pool.map(run, first_seeds_first), strict=True))


def read_record(path: Path, names: Iterable[str], measured: Record | None = None) -> Record:
    """The stored figures of the rows `names`, with `measured` in place of those that it repeats."""
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    return {
        name: {int(seed): entry for seed, entry in stored.get(name, {}).items()}
        | (measured or {}).get(name, {})
        for name in names
    }


def write_record(path: Path, record: Record) -> None:
    path.parent.mkdir(exist_ok=True)
    ordered = {name: dict(sorted(entries.items())) for name, entries in record.items()}
    path.write_text(json.dumps(ordered, indent=1) + "\n", encoding="utf-8")


def exit_status(faults: list[str]) -> int:
    for fault in faults:
        print(f"SHORT {fault}", file=sys.stderr)
    return 1 if faults else 0
