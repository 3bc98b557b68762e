"""Models from their stored descriptions."""

from collections.abc import Callable
from typing import Any

from pdebench.assembly.equations import Equations
from pdebench.bases.model import Model
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.bases.slabs import SlabModel
from pdebench.bases.spectral import SpectralModel
from pdebench.plug_ins import PlugIn
lazy from pdebench.assembly.deep_models import build_deep_model  # the linear bases do without JAX

Builder = Callable[[Equations, dict[str, Any]], Model]


def build_model(equations: Equations, description: dict[str, Any], plug_in: PlugIn | None = None) -> Model:
    kind, unknowns = description["kind"], len(equations.problem.unknowns)
    if kind == "spectral":
        return SpectralModel.from_description(description, equations.frames, unknowns)
    if kind == "patches":
        return SlabModel.from_description(description, unknowns)
    if kind == "piecewise":
        return PiecewiseModel(**{name: own for name, own in description.items() if name != "kind"})
    return build_deep_model(equations, description, plug_in)
