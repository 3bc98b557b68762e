"""A job from what Hydra has composed. The command and the Python interface share this."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pdebench.bsde.document import Document
from pdebench.configuration.catalog import names_in, read_conf
from pdebench.configuration.job import Job
from pdebench.configuration.objects import set_aside
from pdebench.configuration.overrides import Overrides, overridden, steps_of
from pdebench.configuration.problem_files import (
    MAX_DATA_BYTES,
    ProblemSpec,
    as_written,
    load_source,
    read_file,
)
from pdebench.configuration.request import EDIT, Request
from pdebench.configuration.served import GIVEN_PROBLEM, OWN, outline
from pdebench.configuration.session import one_line, unknown_key
from pdebench.configuration.suiting import check_suited, published_figures
from pdebench.errors import InputError, located
from pdebench.problems.keys import ProblemKeys
from pdebench.problems.source import ProblemSource
from pdebench.schema import validated
from pdebench.settings import GIVEN, SOLVER_GROUPS, TARGET, Settings

_METHODS_OF_TARGETS = {
    "network": ["collocation"],
    "optimizer": ["collocation", "bsde"],
    "sampler": ["collocation", "rbf"],
}


def compose(
    overrides: Mapping[str, Any], problem: ProblemSpec | None = None, folders: Sequence[Path] = ()
) -> Job:
    """For a Python caller. `problem` stands in for the override of that name."""
    (changes, objects), request, source = set_aside(overrides), Request([*folders]), None
    if problem is not None and not isinstance(problem, Mapping | ProblemSource):
        changes["problem"] = str(problem)
    elif problem is not None:
        source = as_written(problem)[0]
        changes["problem"] = (
            source.label if source.label in names_in("problem") else f"{GIVEN_PROBLEM}{source.kind}"
        )
    for key, value in changes.items():
        request.add(key, [value])
    with request.session() as session:
        job = job_of(session.compose(request.words), request, source)
    return replace(job, settings=job.settings.model_copy(update={"objects": objects}))


def reference_job(job: Job) -> Job:
    """The default solver on the same problem, whatever the run's own settings are."""
    return replace(compose({"plots": False}, job.source), overrides={})


def job_of(config: DictConfig, request: Request, given: ProblemSource | None = None) -> Job:
    """Hydra's own node is the one that `HydraConfig` holds. Paths start where the command was given."""
    hydra = HydraConfig.get()
    typed, choices = request.overrides_of(hydra.overrides.task), hydra.runtime.choices
    values = _resolved(config, hydra)
    with chdir(hydra.runtime.cwd):
        source = _source(given or unquote(choices["problem"]), values.pop("problem"), typed, request)
    if choices["preset"] == "paper" and source.label not in (covered := read_conf("papers")):
        raise InputError(
            f"experiment=paper has no settings for problem={source.label}. Leave it out, or choose a "
            f"problem from: {', '.join(sorted(covered))}."
        )
    edits = {key: typed[key] for key, _ in request.edits if steps_of(key)[0] != "problem"}
    values = overridden(values, {f"+{k}" if k.startswith("weights.") else k: v for k, v in edits.items()})
    for group in SOLVER_GROUPS:
        if isinstance(own := values.get(group), dict) and TARGET in own:
            name = "own" if own[TARGET] == GIVEN else str(own[TARGET]).rpartition(".")[2]
            name = name if choices[group] in (OWN, None) else choices[group]
            values[group] = {"name": name, "methods": _METHODS_OF_TARGETS[group]} | own
            typed |= {group: name} if group in typed else {}
    settings = validated(Settings, values)
    check_suited(source.kind, settings, [group for group in SOLVER_GROUPS if choices[group]])
    _check_shadows(hydra)
    if settings.targets:
        own_folders = [source.path for source in hydra.runtime.config_sources if _is_users(source)]
        folders = [str(Path(hydra.runtime.cwd, folder)) for folder in (".", *own_folders)]
        settings = settings.model_copy(update={"code_folders": folders})
    labels = {key: value for key, value in typed.items() if key != "problem"}
    published = published_figures(source.label, settings) if source.original is None else {}
    return Job(source, settings, labels, published, reference_table(settings, Path(hydra.runtime.cwd)))


def reference_table(settings: Settings, start: Path) -> bytes | None:
    if not settings.test.table:
        return None
    with located(f"test.against={settings.test.table}"):
        if settings.method == "bsde":
            raise InputError("a problem of kind bsde has one value; use auto, or give it under 'reference'")
        return read_file(start / Path(settings.test.table).expanduser(), MAX_DATA_BYTES)


def _resolved(config: DictConfig, hydra: Any) -> dict[str, Any]:
    """A key of the user's own may stand at the top if something refers to it. Otherwise it is a slip."""
    keys = [str(key) for key in config if key != "hydra" and not str(key).startswith(EDIT)]
    written = repr([OmegaConf.to_container(own) for own in (config, hydra)])
    known = {"problem", *SOLVER_GROUPS, *read_conf("config")}
    for key in keys:
        if key not in known and not re.search(rf"\$\{{[^}}]*?\b{re.escape(key)}\b", written):
            raise InputError(unknown_key(key))
    try:
        own = {key: config[key] for key in keys if key in known}
        return {
            key: OmegaConf.to_container(node, resolve=True, throw_on_missing=True)
            if OmegaConf.is_config(node)
            else node
            for key, node in own.items()
        }
    except OmegaConfBaseException as error:
        raise InputError(one_line(error)) from None


def _source(
    problem: str | ProblemSource, seen: dict[str, Any], typed: Overrides, request: Request
) -> ProblemSource:
    """`seen` is the problem's outline as Hydra has left it. Files change it first, and then the words."""
    shown = as_written(problem, request.folders)[0]
    if isinstance(problem, ProblemSource) and problem.label not in names_in("problem"):
        shown = ProblemSource("problem", {"kind": problem.kind})
    elif isinstance(problem, ProblemSource):
        shown = as_written(problem.label)[0]
    before, after = dict(_leaves(outline(shown))), dict(_leaves(seen))
    words = {key: value for key, value in typed.items() if steps_of(key)[0] == "problem" and key != "problem"}
    changes = {f"+{k}": v for k, v in after.items() if k not in words and (k not in before or before[k] != v)}
    edited = {key for key, _ in request.edits}
    changes |= {
        key: value if key in edited else after.get(key.lstrip("+"), value) for key, value in words.items()
    }
    source = load_source(problem, changes, request.folders)
    with located(source.label):
        validated(Document if source.kind == "bsde" else ProblemKeys, source.document)
    return source


def _leaves(tree: dict[str, Any], prefix: str = "problem") -> Iterator[tuple[str, Any]]:
    for key, own in tree.items():
        yield from _leaves(own, f"{prefix}.{key}") if isinstance(own, dict) else [(f"{prefix}.{key}", own)]


def _is_users(source: Any) -> bool:
    return source.schema == "file" and source.provider != "main"


def _check_shadows(hydra: Any) -> None:
    """Hydra puts hydra.searchpath behind our folder, where a file with a built-in name would lose."""
    for source in hydra.runtime.config_sources:
        for group in (
            (*SOLVER_GROUPS, "experiment") if _is_users(source) and "searchpath" in source.provider else ()
        ):
            name = hydra.runtime.choices[group]
            if name in names_in(group) and (path := Path(source.path, group, f"{name}.yaml")).exists():
                raise InputError(
                    f"'{path}' has the name of a built-in {group}; rename it, or use --config-dir"
                )
