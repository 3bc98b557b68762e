"""One job from the conf folder and a user's overrides. The command and the Python interface share this."""

from typing import Any

from pdebench.bsde.document import Document
from pdebench.configuration.catalog import METHODS_OF_KIND, SOLVER_GROUPS, checked_name, names_in, read_conf
from pdebench.configuration.job import Job
from pdebench.configuration.overlay import Overlay, applied, facts_of, read_overlay
from pdebench.configuration.overrides import Overrides, overridden, steps_of
from pdebench.configuration.problem_files import ProblemSpec, load_source
from pdebench.errors import InputError, located, suggestion
from pdebench.problems.keys import ProblemKeys
from pdebench.problems.source import ProblemSource
from pdebench.schema import validated
from pdebench.settings import Settings

_CHOSEN_BY_NAME = ("problem", "experiment", *SOLVER_GROUPS)
_FREE_ON_RESUME = ("tol", "max_seconds", "checkpoint_seconds", "plots", "test", "optimizer")


def compose(overrides: Overrides, problem: ProblemSpec | None = None) -> Job:
    """`problem` stands in for the override of that name."""
    primary = read_conf("config")
    defaults = next(entry for entry in primary.pop("defaults") if "problem" in entry)
    del primary["hydra"]
    overrides = _spelled_out(overrides)
    for key in overrides:
        if (head := steps_of(key)[0]) not in (known := [*_CHOSEN_BY_NAME, *primary]):
            raise InputError(f"unknown key '{key}'. {suggestion(head, known)}")
    of_problem = {key: value for key, value in overrides.items() if key.lstrip("+~").startswith("problem.")}
    of_settings = {k: v for k, v in overrides.items() if k not in of_problem and k not in _CHOSEN_BY_NAME}

    source = load_source((defaults | overrides)["problem"] if problem is None else problem, of_problem)
    with located(source.label):  # a mistyped key need not wait for JAX to load
        validated(Document if source.kind == "bsde" else ProblemKeys, source.document)
    experiment = _experiment(overrides.get("experiment"), source)
    asked = {group: checked_name(group, overrides[group]) for group in SOLVER_GROUPS if group in overrides}
    method = _method(source.kind, asked, experiment.choices)
    method_overlay = read_overlay(f"method/{method}")
    suited = {group: name for group, name in experiment.choices.items() if _suits(group, name, method)}
    choices = method_overlay.choices | suited | asked

    values = primary | {group: read_conf(f"{group}/{name}") for group, name in choices.items()}
    facts = of_settings | choices | {"method": method}
    values = applied(method_overlay.values + experiment.values, values, facts)
    # The names under `weights` are the problem's own, and the method checks them.
    changes = {f"+{key}" if key.startswith("weights.") else key: value for key, value in of_settings.items()}
    settings = validated(Settings, overridden(values, changes))
    if method == "bsde" and settings.constraints == "hard":
        raise InputError("constraints=hard: a problem of kind bsde has no boundary; leave it out")
    labels = {key: value for key, value in overrides.items() if key != "problem"}
    return Job(source, settings, labels, _published(source, settings))


def amended(job: Job, overrides: Overrides) -> Job:
    """`job` with the changes that leave its checkpoint valid."""
    overrides = _spelled_out(overrides)
    for key in overrides:
        if steps_of(key)[0] not in _FREE_ON_RESUME or key == "optimizer":
            raise InputError(
                f"'{key}' cannot change when a run resumes; start a new run, or choose from: "
                "tol, max_seconds, checkpoint_seconds, plots, test.*, optimizer.*"
            )
    settings = validated(Settings, overridden(job.settings.as_dict(), overrides))
    return Job(job.source, settings, job.overrides | overrides, job.published)


def _spelled_out(overrides: Overrides) -> Overrides:
    """`network={name: mlp, width: 20}` as `network=mlp network.width=20`, and `+network=` as `network=`."""
    spelled: Overrides = {}
    for key, value in overrides.items():
        key = key.lstrip("+") if key.lstrip("+") in _CHOSEN_BY_NAME else key
        if key in SOLVER_GROUPS and isinstance(value, dict):
            spelled |= {key if name == "name" else f"{key}.{name}": item for name, item in value.items()}
        elif key.lstrip("+~") in [f"{group}.{own}" for group in SOLVER_GROUPS for own in ("name", "methods")]:
            raise InputError(f"'{key}' cannot be set; choose with {steps_of(key)[0]}=NAME")
        else:
            spelled[key] = value
    return spelled


def _experiment(name: Any, source: ProblemSource) -> Overlay:
    if name is None:
        return Overlay()
    covered = names_in(f"experiment/{checked_name('experiment', name)}")
    if source.label not in covered:
        raise InputError(
            f"experiment={name} has no settings for problem={source.label}. Leave it out, or choose a "
            f"problem from: {', '.join(covered)}."
        )
    return read_overlay(f"experiment/{name}/{source.label}")


def _suits(group: str, name: str, method: str) -> bool:
    return method in read_conf(f"{group}/{name}")["methods"]


def _method(kind: str, asked: dict[str, str], preferred: dict[str, str]) -> str:
    """The method that suits the problem and every choice that the user made."""
    methods, partner = list(METHODS_OF_KIND[kind]), f"a problem of kind {kind}"
    for group, name in asked.items():
        remaining = [method for method in methods if _suits(group, name, method)]
        if not remaining:
            sound = [other for other in names_in(group) if any(_suits(group, other, m) for m in methods)]
            raise InputError(f"{group}={name} cannot work with {partner}. Choose from: {', '.join(sound)}.")
        if remaining != methods:
            methods, partner = remaining, f"{group}={name}"
    return max(methods, key=lambda method: sum(_suits(*choice, method) for choice in preferred.items()))


def _published(source: ProblemSource, settings: Settings) -> dict[str, float]:
    if source.original is not None or source.label not in names_in("experiment/paper"):
        return {}
    entries = read_overlay(f"experiment/paper/{source.label}").published
    return applied(entries, {}, facts_of(settings.as_dict()))
