"""Whether a model and its points will fit in the memory that is free."""

from pdebench.assembly.system import HELD_ENTRIES
from pdebench.memory import require_memory
from pdebench.solvers.setup import Setup


def check_memory(setup: Setup, parameters: int, key: str, units: int = 0, held: int | None = None) -> None:
    """Gradient steps hold the jets of all `units`. With `held` numbers a parameter, nothing is factorised."""
    equations = setup.equations
    points = sum(setup.sampler.counts([1000 if units else 2 * parameters] * len(equations.regions)))
    for_each_point = 40 + 8 * len(equations.space) * (units or len(equations.problem.unknowns))
    matrices = held * parameters if held else 3 * parameters**2 + min(points * parameters, HELD_ENTRIES)
    require_memory(
        8 * (points * for_each_point + matrices),
        f"{points:,} points and {parameters:,} parameters",
        f"lower {key} or the sampler's counts, such as sampler.interior",
    )
