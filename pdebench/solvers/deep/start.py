"""The first parameters and points of a deep network, whichever optimizer trains it."""

from dataclasses import replace

import numpy as np

from pdebench.assembly.fit import Fit, restore_fit
from pdebench.geometry.cloud import Cloud
from pdebench.networks.deep import DeepModel
from pdebench.sampling.grading import Graded
from pdebench.solvers.stage import Setup
from pdebench.training.method import State

_CORNER_POINTS = 12


def first_fit(setup: Setup, model: DeepModel, rough: State) -> Fit:
    """Random weights, with the units and the inferred constants of the rough solution."""
    before = restore_fit(setup.equations, rough["fit"])
    units = replace(before.units, data_weights=1 / before.units.largest_scales)
    return Fit(model, np.r_[model.initial(setup.rng(2)), before.parameters[before.model.size :]], units)


def training_clouds(setup: Setup, interior: float, rng: np.random.Generator) -> list[Cloud]:
    """With about this many `interior` points in each region."""
    counts = setup.sampler.counts([interior] * len(setup.foci))
    if not setup.sampler.is_adaptive:
        return setup.sampler.plain(counts, rng)
    singular = [
        [Graded(focus, _CORNER_POINTS, _CORNER_POINTS) for focus in own.singularities] for own in setup.foci
    ]
    return setup.sampler.crowded(counts, rng, singular, chebyshev=False)
