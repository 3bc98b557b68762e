"""The stages that the settings ask for. What cannot work is refused here, before anything compiles."""

from typing import Any

from pdebench.assembly.equations import Equations
from pdebench.collocation.memory import check_memory
from pdebench.errors import InputError
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import TRUSTED
from pdebench.plug_ins import PlugIn
from pdebench.schema import Schema
from pdebench.settings import Settings
from pdebench.solvers.hp.stage import HpStage
from pdebench.solvers.hp.start import obstacle as steady_obstacle
from pdebench.solvers.levenberg_marquardt import LmOptions
from pdebench.solvers.marching.line import obstacle as marching_obstacle
from pdebench.solvers.marching.stage import MarchingStage, PatchOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.continuation import WithContinuation
from pdebench.solvers.spectral.stage import SpectralOptions
from pdebench.solvers.stage import Stage
lazy from pdebench.collocation.deep_plan import deep_stage  # the linear bases do without JAX

# Without `tol`, the estimates above which patches start, and a network, which takes minutes.
_GOOD_ENOUGH, _POOR, _POOR_IN_MANY = 1e-11, 1e-9, 1e-7  # with more than three variables it gains less
_FIRST_BASIS = 500  # about; each larger one is checked when its turn comes


class AutoOptions(Schema):
    spectral: SpectralOptions
    densenet: dict[str, Any]
    patches: PatchOptions | None = None


def plan_stages(setup: Setup, settings: Settings, own: PlugIn | None) -> list[Stage]:
    """Under `auto`: the global basis while it converges fast, then patches, or a network where none apply."""
    network, is_lm = settings.network, settings.optimizer.built_in == "lm"
    if own or network.name not in ("auto", "spectral", "patches"):
        return [deep_stage(setup, settings, own, is_first=True)]
    # Whoever names an activation or another optimizer wants to see a network trained with it.
    wants_network = bool(settings.activation) or not is_lm
    if network.name == "auto":
        options = network.options(AutoOptions, "network")
        if wants_network:
            return [deep_stage(setup, settings, None, is_first=True)]
        if options.patches and not _obstacle(setup.equations):
            patches = _patches(setup, settings, options.patches)
            if setup.equations.problem.is_intricate:
                return [patches]
            return [_spectral(setup, settings, options.spectral, impatient=True), patches]
        return [
            _spectral(setup, settings, options.spectral),
            deep_stage(setup, settings, None, is_first=False),
        ]
    if wants_network:
        raise InputError(
            f"network={network.name} is linear in its weights: it has no activation, and only optimizer=lm "
            f"can cope with its conditioning. Drop that choice, or use a trained network such as mlp"
        )
    if network.name == "spectral":
        return [_spectral(setup, settings, network.options(SpectralOptions, "network"))]
    if reason := _obstacle(setup.equations):
        raise InputError(f"network=patches does not suit this problem: {reason}. Use the default network")
    return [_patches(setup, settings, network.options(PatchOptions, "network"))]


def is_good_enough(best: Approximation, following: Stage, setup: Setup) -> bool:
    """Whether the run ends without the `following` stage."""
    estimate, tol = best.estimate, setup.tol
    poor = _POOR if len(setup.equations.problem.variables) <= 3 else _POOR_IN_MANY
    # A slender part or a long span looks undetermined to a global basis. Patches can tell.
    if estimate.undetermined:
        return following.name == "lm"
    return (
        estimate.numerical <= (tol or (poor if following.name == "lm" else _GOOD_ENOUGH))
        or estimate.numerical < 1e-3 * estimate.total  # the rest is the readings' noise
        or (best.at_rounding_level(1000) and estimate.numerical < TRUSTED)
    )


def _obstacle(equations: Equations) -> str | None:
    return (marching_obstacle if equations.problem.time else steady_obstacle)(equations)


def _patches(setup: Setup, settings: Settings, options: PatchOptions) -> Stage:
    if setup.equations.problem.time:
        return MarchingStage(setup, options)
    return HpStage(setup, options.gigaflops, settings.optimizer.options(LmOptions, "optimizer").steps)


def _spectral(setup: Setup, settings: Settings, options: SpectralOptions, impatient: bool = False) -> Stage:
    check_memory(setup, min(options.most_parameters, _FIRST_BASIS), "network.most_parameters")
    return WithContinuation(
        setup, options, settings.optimizer.options(LmOptions, "optimizer").steps, impatient
    )
