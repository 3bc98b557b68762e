"""Networks, built in or a user's own, sized for a problem."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pdebench.assembly.equations import Equations
from pdebench.bases.model import Frame
from pdebench.errors import InputError
from pdebench.networks.built_in import ARCHITECTURES, BuiltIn
from pdebench.networks.deep import DeepModel
from pdebench.networks.layers import Architecture
from pdebench.networks.network import Network
from pdebench.networks.outside import outside_network
from pdebench.networks.tangent import Tangent
from pdebench.plug_ins import PlugIn
from pdebench.schema import Schema, validated


class _OutsideOptions(Schema):
    per_region: bool = False


def _deep_model(
    equations: Equations, per_region: bool, make: Callable[[int, int, int], Network]
) -> DeepModel:
    """`make` takes the numbers of inputs and outputs, and which copy it is.

    A network that all regions share sees them in one frame, so that they can share its features too.
    """
    problem, regions = equations.problem, len(equations.regions)
    lower, upper = problem.bounds()
    frames = equations.frames if per_region else (Frame((lower + upper) / 2, (upper - lower) / 2),) * regions
    inputs, outputs = len(problem.variables) + (0 if per_region else regions - 1), len(problem.unknowns)
    return DeepModel(
        tuple(make(inputs, outputs, k) for k in range(regions if per_region else 1)), frames, outputs
    )


def built_in_model(equations: Equations, name: str, architecture: Architecture, activation: str) -> DeepModel:
    return _deep_model(
        equations,
        architecture.per_region,
        lambda inputs, outputs, _: BuiltIn(name, architecture, activation, inputs, outputs),
    )


def outside_model(equations: Equations, plug_in: PlugIn, keys: list[int] | None = None) -> DeepModel:
    return _deep_model(
        equations,
        validated(_OutsideOptions, plug_in.runner_options, "network").per_region,
        lambda inputs, outputs, copy: outside_network(plug_in, inputs, outputs, keys[copy] if keys else 0),
    )


def build_deep_model(equations: Equations, description: dict[str, Any], plug_in: PlugIn | None) -> DeepModel:
    """Only the settings can name code, so the description of an outside network has just its keys."""
    if plug_in:
        model = outside_model(equations, plug_in, description["key"])
        if (size := model.networks[0].size) != description["size"]:
            raise InputError(
                f"{plug_in.label} has {size:,} parameters, and had {description['size']:,} in this run; "
                "restore its code"
            )
    else:
        architecture = ARCHITECTURES[description["kind"]](**description["options"])
        model = built_in_model(equations, description["kind"], architecture, description["activation"])
    return (
        replace(model, networks=tuple(map(Tangent, model.networks))) if description.get("tangent") else model
    )
