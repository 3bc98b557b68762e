"""The stage that trains a network. What cannot work is refused here."""

import jax
import numpy as np

from pdebench.assembly.deep_models import built_in_model, outside_model
from pdebench.collocation.memory import check_memory
from pdebench.errors import InputError
from pdebench.networks.built_in import ARCHITECTURES
from pdebench.networks.deep import DeepModel
from pdebench.networks.layers import ACTIVATIONS, Architecture
from pdebench.networks.outside import Outside, check_network
from pdebench.plug_ins import PlugIn
from pdebench.schema import validated
from pdebench.settings import Settings
from pdebench.solvers.deep.device_system import MOST_FACTORISED, SKETCH_ROWS
from pdebench.solvers.deep.gradient_stage import GradientStage
from pdebench.solvers.deep.lm_stage import LmStage
from pdebench.solvers.deep.start import first_weights
from pdebench.solvers.first_order import Optimizer
from pdebench.solvers.levenberg_marquardt import LmOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.stage import Stage

_HELD_BY_OPTAX = 64  # numbers for each parameter; L-BFGS holds the most


@jax.enable_x64(True)
def deep_stage(setup: Setup, settings: Settings, own: PlugIn | None, is_first: bool) -> Stage:
    """A stage that may never begin is not refused for want of memory: its steps ask for theirs."""
    name, options, key = settings.network.name, settings.network.model_extra or {}, "network"
    if own:
        return _outside(setup, settings, own)
    if name == "auto":
        name, options, key = "densenet", options["densenet"], "network.densenet"
    model = _built_in(setup, settings, name, validated(ARCHITECTURES[name], options, key))
    if is_first:
        _check_memory(setup, settings, model)
    return _deep(setup, settings, model)


def _built_in(setup: Setup, settings: Settings, name: str, architecture: Architecture) -> DeepModel:
    equations, activation = setup.equations, settings.activation or "tanh"
    if activation == "relu" and equations.space.order > 1:
        smooth = ", ".join(choice for choice in ACTIVATIONS if choice != "relu")
        raise InputError(
            f"activation=relu has no second derivative, and this problem needs derivatives of order "
            f"{equations.space.order}. Choose from: {smooth}."
        )
    return built_in_model(equations, name, architecture, activation)


def _outside(setup: Setup, settings: Settings, own: PlugIn) -> Stage:
    if settings.activation and settings.activation not in (settings.network.model_extra or {}).values():
        raise InputError(
            f"activation={settings.activation} would not reach {own.label}. Leave it out, or give the "
            "network the option 'activation: ${activation}'"
        )
    model = first_weights(setup, outside_model(setup.equations, own))[0]
    assert isinstance(model.networks[0], Outside)
    _check_memory(setup, settings, model)
    stage = _deep(setup, settings, model)
    check_network(model.networks[0], setup.equations.space)
    return stage


def _check_memory(setup: Setup, settings: Settings, model: DeepModel) -> None:
    network = model.networks[0]
    arrays = jax.tree.leaves(network.weights(np.broadcast_to(0.0, network.size)))
    units = sum(own.size for own in arrays if own.ndim == 1)  # each has a bias
    if settings.optimizer.built_in == "lm":
        check_memory(
            setup, model.size, "network.width", held=4 * SKETCH_ROWS * (model.size > MOST_FACTORISED)
        )
    else:
        check_memory(setup, model.size, "network.width", max(units, 1), _HELD_BY_OPTAX)


def _deep(setup: Setup, settings: Settings, model: DeepModel) -> Stage:
    equations, optimizer = setup.equations, settings.optimizer
    if equations.problem.guesses and model.size + len(equations.problem.guesses) > MOST_FACTORISED:
        raise InputError(
            f"the standard errors of 'infer' need a network of at most {MOST_FACTORISED:,} parameters, "
            f"and this one has {model.size:,}; lower network.width"
        )
    if optimizer.built_in == "lm":
        return LmStage(setup, model, optimizer.options(LmOptions, "optimizer"))
    if equations.problem.guesses:
        raise InputError(
            f"optimizer={optimizer.name} cannot give the standard errors of 'infer'; use optimizer=lm"
        )
    return GradientStage(setup, model, Optimizer.of(settings))
