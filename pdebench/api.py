"""The Python interface. Bad input raises InputError."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pdebench.configuration.amend import amended
from pdebench.configuration.compose import compose
from pdebench.configuration.overrides import plain
from pdebench.configuration.problem_files import ProblemSpec, load_source
from pdebench.problems.source import ProblemSource
from pdebench.runs import methods, solving
from pdebench.runs.folder import RunFolder
from pdebench.runs.precision import double_precision
from pdebench.runs.result import Result, load_result


def load_problem(problem: ProblemSpec, overrides: Mapping[str, Any] | None = None) -> ProblemSource:
    """A checked problem, from a built-in name, the path of a YAML file, or a dict of the same keys.

    `overrides` changes values by dotted key, as in `{"define.lam": 10}`.
    """
    changes = {
        re.sub(r"^[+~]*", r"\g<0>problem.", key): value for key, value in plain(overrides or {}).items()
    }
    source = load_source(problem, changes)
    with double_precision(source):
        methods.check_problem(methods.build_problem(source))
    return source


def solve(
    problem: ProblemSpec,
    overrides: Mapping[str, Any] | None = None,
    *,
    folder: str | PathLike[str] | None = None,
    progress: bool = False,
    config_dir: str | PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Solve a problem. Check the result's `usable` before you rely on it.

    Keywords are the command's settings: `network="mlp"`, `tol=1e-8`, `weights={"boundary": 10}`. A network,
    an optimizer or a sampler may be your own object. `overrides` takes dotted keys: `{"network.width": 20,
    "problem.define.lam": 10}`. With `folder`, checkpoints and results are written there, as the command does.
    Ctrl-C returns the best solution so far.
    """
    job = compose({**settings, **(overrides or {})}, problem, [Path(config_dir)] if config_dir else [])
    runner = solving.Runner(job, solving.Controls(progress))
    if folder is None:
        return runner.run(None)
    run = RunFolder(Path(folder))
    run.create(runner.job)
    with run.locked():
        return runner.run(run)


def resume(
    folder: str | PathLike[str],
    overrides: Mapping[str, Any] | None = None,
    *,
    progress: bool = False,
    trust: bool = False,
    **settings: Any,
) -> Result:
    """Go on from the last checkpoint in a run's folder. `trust` lets it run the code that it names."""
    changes = {**settings, **(overrides or {})}
    return solving.resume(RunFolder(Path(folder)), changes, solving.Controls(progress, trust=trust))


def load(folder: str | PathLike[str], *, trust: bool = False, network: Any = None) -> Result:
    """The result in a run's folder. `network` is the run's own object, if no name can import that."""
    run = RunFolder(Path(folder))
    return load_result(run, amended(run.open_job(trust), {"network": network} if network else {}))
