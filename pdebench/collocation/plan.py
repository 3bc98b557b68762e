"""The stages that the settings ask for. What cannot work is refused here, before anything compiles."""

import psutil

from pdebench.assembly.equations import Equations
from pdebench.assembly.models import deep_model
from pdebench.assembly.system import HELD_ENTRIES
from pdebench.errors import InputError
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import TRUSTED
from pdebench.networks.deep import ARCHITECTURES
from pdebench.networks.densenet import Densenet
from pdebench.networks.layers import ACTIVATIONS, Architecture
from pdebench.schema import Schema
from pdebench.settings import Settings
from pdebench.solvers.deep.limits import MOST_FACTORISED, SKETCH_ROWS
from pdebench.solvers.deep.lm_stage import LmStage
from pdebench.solvers.hp.stage import HpStage
from pdebench.solvers.hp.start import obstacle as steady_obstacle
from pdebench.solvers.levenberg_marquardt import LmOptions
from pdebench.solvers.marching.line import obstacle as marching_obstacle
from pdebench.solvers.marching.stage import MarchingStage, PatchOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.continuation import WithContinuation
from pdebench.solvers.spectral.stage import SpectralOptions
from pdebench.solvers.stage import Stage

# Without `tol`, the estimates above which patches start, and a network, which takes minutes.
_GOOD_ENOUGH, _POOR, _POOR_IN_MANY = 1e-11, 1e-9, 1e-7  # with more than three variables it gains less


class AutoOptions(Schema):
    spectral: SpectralOptions
    densenet: Densenet
    patches: PatchOptions | None = None


def plan_stages(setup: Setup, settings: Settings) -> list[Stage]:
    """Under `auto`: the global basis while it converges fast, then patches, or a network where none apply."""
    network, is_lm = settings.network, settings.optimizer.name == "lm"
    if network.name in ARCHITECTURES:
        return [_deep(setup, settings, network.name, network.options(ARCHITECTURES[network.name], "network"))]
    # Whoever names an activation or another optimizer wants to see a network trained with it.
    wants_network = bool(settings.activation) or not is_lm
    if network.name == "auto":
        options = network.options(AutoOptions, "network")
        if wants_network:
            return [_deep(setup, settings, "densenet", options.densenet)]
        if options.patches and not _obstacle(setup.equations):
            patches = _patches(setup, settings, options.patches)
            if setup.equations.problem.is_intricate:
                return [patches]
            return [_spectral(setup, settings, options.spectral, impatient=True), patches]
        return [
            _spectral(setup, settings, options.spectral),
            _deep(setup, settings, "densenet", options.densenet),
        ]
    if wants_network:
        raise InputError(
            f"network={network.name} is linear in its weights: it has no activation, and only optimizer=lm "
            f"can cope with its conditioning. Drop that choice, or use one of the networks auto, "
            f"{', '.join(ARCHITECTURES)}"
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
        return isinstance(following, LmStage)
    return (
        estimate.numerical <= (tol or (poor if isinstance(following, LmStage) else _GOOD_ENOUGH))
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
    _check_memory(setup, options.most_parameters, 0, True, "network.most_parameters")
    return WithContinuation(
        setup, options, settings.optimizer.options(LmOptions, "optimizer").steps, impatient
    )


def _deep(setup: Setup, settings: Settings, name: str, architecture: Architecture) -> Stage:
    equations, activation, optimizer = setup.equations, settings.activation or "tanh", settings.optimizer
    if activation == "relu" and equations.space.order > 1:
        smooth = ", ".join(choice for choice in ACTIVATIONS if choice != "relu")
        raise InputError(
            f"activation=relu has no second derivative, and this problem needs derivatives of order "
            f"{equations.space.order}. Choose from: {smooth}."
        )
    model = deep_model(equations, name, architecture, activation)
    units = sum(outputs for _, outputs in model.wiring.shapes)
    _check_memory(setup, model.size, units, optimizer.name == "lm", "network.width")
    if equations.problem.guesses and model.size + len(equations.problem.guesses) > MOST_FACTORISED:
        raise InputError(
            f"the standard errors of 'infer' need a network of at most {MOST_FACTORISED:,} parameters, "
            f"and this one has {model.size:,}; lower network.width"
        )
    if optimizer.name == "lm":
        return LmStage(setup, model, optimizer.options(LmOptions, "optimizer"))
    if equations.problem.guesses:
        raise InputError(
            f"optimizer={optimizer.name} cannot give the standard errors of 'infer'; use optimizer=lm"
        )
    from pdebench.solvers.deep.gradient_stage import GradientStage  # optax is slow to import
    from pdebench.solvers.first_order import FirstOrderOptions

    return GradientStage(setup, model, optimizer.name, optimizer.options(FirstOrderOptions, "optimizer"))


def _check_memory(setup: Setup, parameters: int, units: int, factorises: bool, key: str) -> None:
    equations = setup.equations
    points = sum(setup.sampler.counts([2 * parameters if factorises else 1000] * len(equations.regions)))
    for_each_point = 40 + 8 * len(equations.space) * (
        len(equations.problem.unknowns) if factorises else units
    )
    matrices = 3 * parameters**2 + min(points * parameters, HELD_ENTRIES) if factorises else 64 * parameters
    if factorises and units and parameters > MOST_FACTORISED:
        matrices = 4 * SKETCH_ROWS * parameters
    needed, available = 8 * (points * for_each_point + matrices), psutil.virtual_memory().available
    if needed > available:
        raise InputError(
            f"{points:,} points and {parameters:,} parameters need about {needed / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:.1f} GB are free; lower {key} or the sampler's counts, such as "
            "sampler.interior"
        )
