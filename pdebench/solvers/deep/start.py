"""What the training of a deep network needs, whichever optimizer does it."""

from dataclasses import replace

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.estimates.estimate import Approximation, better
from pdebench.geometry.cloud import Cloud
from pdebench.networks.deep import DeepModel
from pdebench.solvers.setup import Setup
from pdebench.solvers.stage import StageState

_LAYER_POINTS = 12


def first_weights(setup: Setup, model: DeepModel) -> tuple[DeepModel, np.ndarray]:
    return model.drawn(setup.rng(2))


def first_fit(setup: Setup, model: DeepModel, before: Fit) -> Fit:
    """Random weights, with the units and the inferred constants of the fit before."""
    units = replace(before.units, data_weights=1 / before.units.largest_scales)
    model, weights = first_weights(setup, model)
    return Fit(model, np.r_[weights, before.parameters[before.model.size :]], units)


def training_clouds(setup: Setup, interior: float, rng: np.random.Generator) -> list[Cloud]:
    """With about this many `interior` points in each region."""
    counts = setup.sampler.counts([interior] * len(setup.equations.regions))
    if not setup.sampler.is_adaptive:
        return setup.sampler.plain(counts, rng)
    return setup.sampler.graded(counts, rng, setup.sampler.in_all_layers(_LAYER_POINTS), chebyshev=False)


def kept(setup: Setup, state: StageState, new: Approximation) -> Approximation:
    """The better of a new fit and the best so far. The pilot gives a second opinion on a new one's error."""
    assert state.pilot
    best = better(state.best, new)
    return setup.assessor.compared(new, state.pilot) if best is new else best
