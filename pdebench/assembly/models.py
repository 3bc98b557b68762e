"""Models from their stored descriptions."""

from collections.abc import Callable
from typing import Any

from pdebench.assembly.equations import Equations
from pdebench.bases.model import Frame, Model
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.bases.slabs import SlabModel
from pdebench.bases.spectral import SpectralModel
from pdebench.networks.deep import ARCHITECTURES, DeepModel
from pdebench.networks.layers import Architecture
from pdebench.networks.tangent import TangentModel

Builder = Callable[[Equations, dict[str, Any]], Model]


def deep_model(equations: Equations, name: str, architecture: Architecture, activation: str) -> DeepModel:
    """A network that all regions share sees them in one frame, so that they can share its features too."""
    lower, upper = equations.problem.bounds()
    whole = (Frame((lower + upper) / 2, (upper - lower) / 2),) * len(equations.regions)
    frames = equations.frames if architecture.per_region else whole
    return DeepModel(name, architecture, activation, frames, len(equations.problem.unknowns))


def build_model(equations: Equations, description: dict[str, Any]) -> Model:
    kind, unknowns = description["kind"], len(equations.problem.unknowns)
    if kind == "spectral":
        return SpectralModel.from_description(description, equations.frames, unknowns)
    if kind == "patches":
        return SlabModel.from_description(description, unknowns)
    if kind == "piecewise":
        return PiecewiseModel(**{name: own for name, own in description.items() if name != "kind"})
    architecture = ARCHITECTURES[kind](**description["options"])
    network = deep_model(equations, kind, architecture, description["activation"])
    return TangentModel(network) if description.get("tangent") else network
