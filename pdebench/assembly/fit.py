"""An approximate solution: a model, its parameters, and the units of its outputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdebench.bases.model import Model
from pdebench.formulas.jets import JetSpace


@dataclass(frozen=True)
class Units:
    """A field is offset + scale * the model's output, so that the model works with numbers near 1."""

    offsets: np.ndarray  # [regions, unknowns]
    scales: np.ndarray  # [regions, unknowns]
    constants: np.ndarray  # the scale of each inferred constant
    # The typical size of each slope that depends on the solution: by part, condition, and field.
    slopes: list[list[list[float]]]
    data_weights: np.ndarray  # by unknown

    @property
    def largest_scales(self) -> np.ndarray:
        """By unknown."""
        return self.scales.max(axis=0)

    @property
    def rounding(self) -> float:
        """The rounding error of a field, as a share of its scale."""
        return float(np.finfo(float).eps * (1 + np.abs(self.offsets / self.scales).max()))


def physical(jets: Any, offsets: Any, scales: Any) -> Any:
    """From a model's [points, derivatives, unknowns] in one region to the fields'."""
    return jets * scales + np.eye(jets.shape[1], 1) * offsets


@dataclass(frozen=True)
class Fit:
    model: Model
    parameters: np.ndarray  # the model's, then the inferred constants in their units
    units: Units

    @property
    def constants(self) -> np.ndarray:
        return self.parameters[self.model.size :] * self.units.constants

    def outputs(self, region: int, points: np.ndarray) -> np.ndarray:
        """The model's [points, unknowns], in its units."""
        return self.model.values(region, self.parameters[self.model.columns(region)], points, np)

    def values(self, region: int, points: np.ndarray) -> np.ndarray:
        """The fields' [points, unknowns]."""
        return self.units.offsets[region] + self.units.scales[region] * self.outputs(region, points)

    def jets_at(self, region: int, space: JetSpace, points: np.ndarray) -> np.ndarray:
        """The fields' [points, derivatives, unknowns]."""
        jets = self.model.jets_at(region, space, self.parameters[self.model.columns(region)], points)
        return physical(jets, self.units.offsets[region], self.units.scales[region])

    def moved(self, parameters: np.ndarray) -> Fit:
        return replace(self, parameters=parameters)
