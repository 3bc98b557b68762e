"""Add layers while they lower the GCV score, the residual on fresh points and the estimated error."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.cloud import Cloud
from pdebench.rbf.gaussians import Gaussians
from pdebench.rbf.layers import LayerBuilder, RbfOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.guide import guide
from pdebench.solvers.stage import Stage, StageState, Summary, summary_on

_INTERIOR_POINTS = 1600
_WORTHWHILE = 0.9  # a smaller gain in the estimate does not show that the error itself has fallen
_GOOD_ENOUGH = 1e-11  # the large weights of a further layer would bring more rounding than they remove


def point_counts(setup: Setup) -> list[int]:
    equations = setup.equations
    regions, problem = len(equations.regions), equations.problem
    interior = _INTERIOR_POINTS / regions / len(problem.unknowns)
    return setup.sampler.counts([interior if len(problem.variables) > 1 else interior / 4] * regions)


class LayerRow(NamedTuple):
    layer: int
    gaussians: int
    ridge: float
    gcv: float
    training_residual: float
    fresh_residual: float
    estimated_error: float
    accepted: bool


@dataclass(frozen=True, kw_only=True)
class LayerState(StageState):
    fit: Fit
    layers: list[LayerRow] = field(default_factory=list)  # those that were dropped too
    clouds: list[Cloud] = field(default_factory=list)


class LayerStage(Stage[LayerState]):
    """One step adds one layer. Earlier layers keep their weights, up to one common factor."""

    name, state_type = "rbf", LayerState

    def __init__(
        self, setup: Setup, builder: type[LayerBuilder], options: RbfOptions, ridge: float | None
    ) -> None:
        self._setup, self._builder, self._options, self._ridge = setup, builder, options, ridge

    def start(self, guess: Approximation | None) -> LayerState:
        """The pilot lends its units and helps to estimate the error. It is no part of the answer."""
        pilot = guide(self._setup, guess)
        return LayerState(
            pilot=pilot, fit=Fit(Gaussians.none(self._setup.equations), np.empty(0), pilot.fit.units)
        )

    def is_finished(self, state: LayerState) -> bool:
        return state.best is not None and (
            not any(row.accepted for row in state.layers[-self._options.patience :])
            or len(state.layers) >= self._options.layers
            or state.best.at_rounding_level()
            or state.best.estimate.numerical < _GOOD_ENOUGH
        )

    def summary(self, state: LayerState, fit: Fit) -> Summary:
        summary = summary_on(self._setup, fit, state.clouds)
        return replace(summary, details=summary.details | {"layers": [row._asdict() for row in state.layers]})

    def notes(self, state: LayerState) -> list[str]:
        return [_table(state.layers)] if state.layers else []

    def advance(self, state: LayerState) -> LayerState:
        assert state.pilot
        setup, fit, rng = self._setup, state.fit, self._setup.rng(2, state.iteration)
        # New points for each layer: on its own points, a compound layer leaves nothing to be seen.
        clouds = self._adapted(setup.sampler.plain(point_counts(setup), rng), fit, rng)
        builder = self._builder(setup, self._options, self._ridge, fit, clouds, rng)
        # With as many Gaussians as rows a layer strays between its points: add rows, unless counts are set.
        trained = clouds
        if not setup.sampler.is_fixed:
            trained = [Cloud.joined(pair) for pair in zip(clouds, self._graded(fit, rng), strict=True)]
        training = setup.weighting.system(trained, fit)
        layer = builder.build(training, setup.weighting.system(self._graded(fit, rng), fit))
        added, fit = layer.fit.model.size - fit.model.size, layer.fit
        amplification = state.pilot.estimate.amplification
        estimate, snapshots = setup.assessor.assess(fit, state.snapshots, None, training.rows, amplification)
        new = setup.assessor.compared(Approximation(fit, estimate), state.pilot)
        kept = [row for row in state.layers if row.accepted]
        accepted = not kept or (
            layer.gcv < layer.gcv_before
            and estimate.residual < kept[-1].fresh_residual
            and new.estimate.total < _WORTHWHILE * kept[-1].estimated_error
        )
        row = LayerRow(
            layer=len(kept) + 1,
            gaussians=added // len(setup.equations.problem.unknowns),
            ridge=layer.ridge,
            gcv=layer.gcv,
            training_residual=layer.residual,
            fresh_residual=estimate.residual,
            estimated_error=new.estimate.total,
            accepted=bool(accepted),
        )
        state = replace(state, iteration=state.iteration + 1, layers=[*state.layers, row])
        if not accepted:
            return state
        return replace(state, fit=fit, best=new, loss=layer.residual**2, clouds=trained, snapshots=snapshots)

    def _graded(self, fit: Fit, rng: np.random.Generator) -> list[Cloud]:
        """Towards the edges, where a sum of Gaussians strays first."""
        clouds = self._setup.sampler.graded(point_counts(self._setup), rng, chebyshev=True)
        return self._adapted(clouds, fit, rng)

    def _adapted(self, clouds: list[Cloud], fit: Fit, rng: np.random.Generator) -> list[Cloud]:
        sampler, assessor = self._setup.sampler, self._setup.assessor
        if not (sampler.is_adaptive and fit.model.size):
            return clouds
        return sampler.refreshed(clouds, lambda fresh: assessor.sizes(fit, fresh), rng, 0.4, 0.4)


def _table(layers: list[LayerRow]) -> str:
    lines = ["Layer  Gaussians  Training residual  Fresh residual  Estimated error"]
    for row in layers:
        residuals = f"{row.training_residual:17.1e}  {row.fresh_residual:14.1e}"
        line = f"{row.layer:5}  {row.gaussians:9}  {residuals}  {row.estimated_error:15.1e}"
        lines.append(line if row.accepted else f"{line}  dropped")
    return "\n".join(lines)
