"""Add layers while they lower the GCV score, the residual on fresh points and the estimated error."""

from typing import Any

import numpy as np

from pdebench.assembly.fit import Fit, Units, restore_fit
from pdebench.estimates.assessor import ErrorEstimate, as_state
from pdebench.geometry.cloud import Cloud
from pdebench.rbf.gaussians import Gaussians, build_gaussians
from pdebench.rbf.layers import LayerBuilder, RbfOptions
from pdebench.solvers.stage import Setup, Stage, at_rounding_level, pack_clouds
from pdebench.training.method import State

_INTERIOR_POINTS = 1600
_WORTHWHILE = 0.9  # a smaller gain in the estimate does not show that the error itself has fallen


_GOOD_ENOUGH = 1e-11  # the large weights of a further layer would bring more rounding than they remove


def point_counts(setup: Setup) -> list[int]:
    equations = setup.equations
    regions, problem = len(equations.regions), equations.problem
    interior = _INTERIOR_POINTS / regions / len(problem.unknowns)
    return setup.sampler.counts([interior if len(problem.variables) > 1 else interior / 4] * regions)


class LayerStage(Stage):
    """One step adds one layer. Earlier layers keep their weights, up to one common factor."""

    def __init__(
        self, setup: Setup, builder: type[LayerBuilder], options: RbfOptions, ridge: float | None
    ) -> None:
        self._setup, self._builder, self._options, self._ridge = setup, builder, options, ridge

    def start(self, rough: State) -> State:
        """The pilot lends its units and helps to estimate the error. It is no part of the answer."""
        empty = Fit(Gaussians.none(self._setup.equations), np.empty(0), Units(**rough["fit"]["units"]))
        return {
            "fit": empty.as_state(),
            "rough": rough,
            "best": None,
            "iteration": 0,
            "gigaflops": 0.0,
            "snapshots": [],
            "details": {"layers": []},
        }

    def is_finished(self, state: State) -> bool:
        layers, options = state["details"]["layers"], self._options
        return bool(layers) and (
            not any(row["accepted"] for row in layers[-options.patience :])
            or len(layers) >= options.layers
            or at_rounding_level(state["best"])
            or state["best"]["verdict"]["numerical"] < _GOOD_ENOUGH
        )

    def advance(self, state: State) -> State:
        setup, rng = self._setup, self._setup.rng(2, state["iteration"])
        fit = restore_fit(setup.equations, state["fit"], build_gaussians)
        # New points for each layer: on its own points, a compound layer leaves nothing to be seen.
        clouds = self._adapted(setup.sampler.plain(point_counts(setup), rng), fit, rng)
        builder = self._builder(setup, self._options, self._ridge, fit, clouds, rng)
        # With as many Gaussians as rows a layer strays between its points: add rows, unless counts are set.
        trained = clouds
        if not setup.sampler.is_fixed:
            trained = [Cloud.joined(pair) for pair in zip(clouds, self._crowded(fit, rng), strict=True)]
        training = setup.weighting.system(trained, fit)
        layer = builder.build(training, setup.weighting.system(self._crowded(fit, rng), fit))
        added, fit, rough = layer.fit.model.size - fit.model.size, layer.fit, state["rough"]
        amplification, layers = rough["verdict"]["amplification"], state["details"]["layers"]
        verdict, snapshots = setup.assessor.judge(fit, state["snapshots"], None, training.rows, amplification)
        pilot = restore_fit(setup.equations, rough["fit"]), ErrorEstimate(**rough["verdict"])
        estimate = setup.assessor.compared(fit, verdict, *pilot).estimate
        kept = [row for row in layers if row["accepted"]]
        accepted = not kept or (
            layer.gcv < layer.gcv_before
            and verdict.residual < kept[-1]["fresh_residual"]
            and estimate < _WORTHWHILE * kept[-1]["estimated_error"]
        )
        row = {
            "layer": len(kept) + 1,
            "gaussians": added // len(setup.equations.problem.unknowns),
            "ridge": layer.ridge,
            "gcv": layer.gcv,
            "training_residual": layer.residual,
            "fresh_residual": verdict.residual,
            "estimated_error": estimate,
            "accepted": bool(accepted),
        }
        layers = [*layers, row]
        state = state | {"iteration": len(layers), "details": {"layers": layers}, "notes": [_table(layers)]}
        if not accepted:
            return state
        return state | {
            "fit": fit.as_state(),
            "best": as_state(fit, verdict),
            "loss": layer.residual**2,
            "clouds": pack_clouds(trained),
            "snapshots": snapshots,
        }

    def _crowded(self, fit: Fit, rng: np.random.Generator) -> list[Cloud]:
        """Towards the edges, where a sum of Gaussians strays first."""
        no_corners: list[list[Any]] = [[]] * len(self._setup.equations.regions)
        clouds = self._setup.sampler.crowded(point_counts(self._setup), rng, no_corners, chebyshev=True)
        return self._adapted(clouds, fit, rng)

    def _adapted(self, clouds: list[Cloud], fit: Fit, rng: np.random.Generator) -> list[Cloud]:
        sampler, assessor = self._setup.sampler, self._setup.assessor
        if not (sampler.is_adaptive and fit.model.size):
            return clouds
        return sampler.refreshed(clouds, lambda fresh: assessor.sizes(fit, fresh), rng, 0.4, 0.4)


def _table(layers: list[State]) -> str:
    lines = ["Layer  Gaussians  Training residual  Fresh residual  Estimated error"]
    for row in layers:
        residuals = f"{row['training_residual']:17.1e}  {row['fresh_residual']:14.1e}"
        line = f"{row['layer']:5}  {row['gaussians']:9}  {residuals}  {row['estimated_error']:15.1e}"
        lines.append(line if row["accepted"] else f"{line}  dropped")
    return "\n".join(lines)
