"""From the audit's tallies to the error of the value, and to the decision whether to vouch for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdebench.bsde.audit import Tally
from pdebench.bsde.features import Hidden

_TRUSTED_UP_TO = 0.05  # the bias bound is an expansion in small errors
_LEAST_CARRYING_PATHS = 5
_ENOUGH_MEETINGS, _SAFETY = 30, 2.0  # with a narrow feature; and on its worth, which is rough


@dataclass(frozen=True)
class Estimate:
    """Errors are absolute."""

    value: float
    paths: int
    sampling: float  # two standard errors
    time_step: float  # the change of the extrapolated value when all steps are doubled
    time_step_noise: float  # two standard errors of that change
    network: float
    rounding: float
    offset: float  # from the audit's mean to `value`, where that is the network's own
    unseen: float  # what narrow features are worth that too few paths have met
    explained_variance: float
    carrying_paths: float  # how many paths, in effect, hold the variance; 0 if none differs from another

    @property
    def parts(self) -> dict[str, float]:
        return {
            key: getattr(self, key)
            for key in ("sampling", "time_step", "network", "rounding", "offset", "unseen")
        }

    @property
    def error(self) -> float:
        return sum(self.parts.values())

    def relative(self, error: float) -> float:
        """To the least magnitude that the true value can have, while that is at least half the value."""
        size = max(abs(self.value) - self.error, abs(self.value) / 2)
        return error / size if size else float(error > 0)


def estimate_from(
    tallies: list[Tally],
    deviation: float,
    precision: float,
    own_value: float | None,
    hidden: Sequence[Hidden] = (),
) -> Estimate:
    counts = [tally["paths"] for tally in tallies]
    paths = int(sum(counts))
    mean = {key: float(np.average([tally[key] for tally in tallies], weights=counts)) for key in tallies[0]}
    value = mean["value"] if own_value is None else own_value
    unhedged, variance = mean["unhedged_variance"], mean["value_variance"] / deviation**2
    return Estimate(
        value=value,
        paths=paths,
        sampling=2 * math.sqrt(mean["value_variance"] / paths),
        time_step=abs(mean["change"]),
        time_step_noise=2 * math.sqrt(mean["change_variance"] / paths),
        network=mean["network_bias"],
        rounding=precision * max(abs(value), math.sqrt(unhedged)),
        offset=abs(value - mean["value"]),
        unseen=sum(_SAFETY * own.worth for own in hidden if paths * own.chance < _ENOUGH_MEETINGS),
        explained_variance=1 - mean["hedged_variance"] / unhedged if unhedged else 1.0,
        carrying_paths=paths * variance**2 / mean["fourth_moment"] if mean["fourth_moment"] else 0.0,
    )


def doubt_about(estimate: Estimate, deviation: float) -> str | None:
    """`deviation` is the spread of Y: it gives a value near zero something to be measured against."""
    if not math.isfinite(estimate.error):
        return "paths or values left the range of numbers; try more sampler.steps or a lower optimizer.rate"
    if estimate.value == estimate.error == 0:
        return "every path gave zero: if the answer is not zero, it rests on events too rare to be sampled"
    if estimate.carrying_paths < _LEAST_CARRYING_PATHS and estimate.sampling > estimate.rounding:
        return (
            "a handful of paths hold all the variance, so the sampling error is unknown: the answer "
            "depends on rare events or heavy tails. Try more sampler.paths"
        )
    limit = _TRUSTED_UP_TO * max(abs(estimate.value), deviation)
    if estimate.unseen > limit:
        return (
            f"a narrow feature of 'terminal' or 'driver' is worth about {estimate.unseen / _SAFETY:.2g}, "
            "and too few paths meet it. Widen it, or try more sampler.paths"
        )
    if estimate.network + estimate.offset > limit:
        return (
            f"the network is too poor for this driver (Z explains {estimate.explained_variance:.0%} of the "
            "variance); try more optimizer.steps or another network"
        )
    if estimate.time_step > limit:
        return "the value still moves with the time step; try more sampler.steps"
    return None
