"""The files that complete a user's choices: defaults that suit the problem, and its paper's settings."""

from pdebench.configuration.catalog import names_in, read_conf
from pdebench.errors import InputError
from pdebench.settings import SOLVER_GROUPS, Settings


def suited_files(problem: str, kind: str, is_paper: bool, chosen: dict[str, str]) -> list[str]:
    """As entries of a defaults list. Hydra cannot let one group's default depend on another's choice."""
    paper = read_conf("papers").get(problem) if is_paper else None
    preferred, methods = paper["choices"] if paper else {}, read_conf("methods")[kind]
    method = max(methods, key=lambda own: (_count_suited(chosen, own), _count_suited(preferred, own)))
    choices = methods[method] | {g: name for g, name in preferred.items() if _suits(g, name, method)} | chosen
    files = [f"/{group}/{name}@{group}" for group, name in choices.items() if group not in chosen]
    if not paper:
        return files
    network, optimizer, sampler = (choices[group] for group in SOLVER_GROUPS)
    is_first_order = optimizer in names_in("optimizer") and "rate" in read_conf(f"optimizer/{optimizer}")
    tags = dict.fromkeys(
        [
            "all",
            method,
            sampler,
            network,
            *["first_order"] * is_first_order,
            optimizer,
            f"{network}_{optimizer}",
        ]
    )
    folders = [f"experiment/paper/{own}" for own in (paper["paper"], problem)]
    return files + [f"/{folder}/{tag}" for tag in tags for folder in folders if tag in names_in(folder)]


def _count_suited(choices: dict[str, str], method: str) -> int:
    return sum(_suits(group, name, method) for group, name in choices.items())


def _suits(group: str, name: str, method: str) -> bool:
    """A user's own choice is judged once it is composed."""
    return name not in names_in(group) or method in read_conf(f"{group}/{name}")["methods"]


def check_suited(kind: str, settings: Settings, chosen: list[str]) -> None:
    """The `chosen` groups are judged first, so that no default is blamed."""
    methods, partner = list(read_conf("methods")[kind]), f"a problem of kind {kind}"
    for group in dict.fromkeys([*chosen, *SOLVER_GROUPS]):
        choice = getattr(settings, group)
        if not (remaining := [method for method in methods if method in choice.methods]):
            sound = [other for other in names_in(group) if any(_suits(group, other, m) for m in methods)]
            raise InputError(
                f"{group}={choice.name} cannot work with {partner}. Choose from: {', '.join(sound)}."
            )
        if remaining != methods:
            methods, partner = remaining, f"{group}={choice.name}"
    if kind == "bsde" and settings.constraints == "hard":
        raise InputError("constraints=hard: a problem of kind bsde has no boundary; leave it out")


def published_figures(problem: str, settings: Settings) -> dict[str, float]:
    facts = {"optimizer": settings.optimizer.built_in, "activation": settings.activation}
    rows = read_conf("papers").get(problem, {"published": []})["published"]
    matching = (row for row in rows if all(row.get(key, own) == own for key, own in facts.items()))
    return {key: figure for row in matching for key, figure in row.items() if key not in facts}
