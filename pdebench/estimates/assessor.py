"""An a posteriori error estimate, from residuals at points that training has not seen."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.assembly.weighting import Weighting, unweighted
from pdebench.estimates.estimate import Approximation, ErrorEstimate
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import make_draw
from pdebench.linalg.dense import Triangle
from pdebench.sampling.sampler import Sampler, SamplerOptions

_FRESH_POINTS, _LAYER_POINTS, _PROBES, _SENSITIVITY_PROBES = 5000, 64, 2048, 192
_CLEARLY_WORSE = 3.0  # an earlier fit with this many times the residual shows its own error
_EPSILON = float(np.finfo(float).eps)


class Snapshot(NamedTuple):
    """An earlier fit, at the probes."""

    residual: float
    values: np.ndarray
    mark: float = 0.0  # of the probes, which another release of ours or of SciPy may draw otherwise


class Assessor:
    def __init__(
        self, equations: Equations, singularities: SingularitiesOf, rng: np.random.Generator
    ) -> None:
        self._equations, self._weighting = equations, Weighting(equations, singularities)
        problem, sampler = equations.problem, Sampler(equations, singularities, "sobol", SamplerOptions())
        counts = sampler.counts([_FRESH_POINTS / len(equations.regions) ** 0.5] * len(equations.regions))
        layers = sampler.in_all_layers(_LAYER_POINTS)
        self.clouds = sampler.graded(counts, rng, layers, chebyshev=True)
        self.even_clouds = sampler.plain(sampler.counts([512] * len(equations.regions)), rng)
        shares = np.array([problem.layout.measure(region) for region in equations.regions])
        shares /= shares.sum()
        draw = make_draw("sobol", rng)
        self._readouts = [equations.readout(region) for region in equations.regions]
        self._probes, self._few_probes = (
            [
                part.sample(math.ceil(count * share), draw).with_measure(share)
                for part, share in zip(problem.interiors, shares, strict=True)
            ]
            for count in (_PROBES, _SENSITIVITY_PROBES)
        )
        self._probe_weights = np.concatenate([cloud.weights for cloud in self._probes])
        self._mark = float(sum(np.abs(cloud.points).sum() for cloud in self._probes))
        self._physics = [terms.part.kind != "data" for terms in equations.terms]

    def sizes(self, fit: Fit, clouds: list[Cloud]) -> list[np.ndarray]:
        """By part, the size of the weighted residual at each point."""
        system = self._weighting.system(clouds, fit)
        return [np.linalg.norm(rows, axis=0) for rows in system.split(system.residuals(fit.parameters))]

    def residual(self, fit: Fit, clouds: list[Cloud]) -> float:
        return math.hypot(
            *(np.linalg.norm(s) for s, own in zip(self.sizes(fit, clouds), self._physics, strict=True) if own)
        )

    def assess(
        self,
        fit: Fit,
        earlier: list[Snapshot],
        factor: Triangle | None,
        rows: int,
        amplification: np.ndarray | None = None,
        unseen: float = 0.0,
    ) -> tuple[ErrorEstimate, list[Snapshot]]:
        """The estimate, and the snapshots to pass as `earlier` next time.

        `factor` belongs to the `rows` that were trained on. Without one, `amplification` is taken on trust.
        `unseen` is a residual that the problem's own conditions do not show.
        """
        system = self._weighting.system(self.clouds, fit)
        blocks: dict[str, float] = {}
        misfits, noise = np.zeros(len(self._equations.problem.unknowns)), []
        for block, own in zip(system.blocks, system.split(system.residuals(fit.parameters)), strict=True):
            if block.terms.part.kind == "data":
                unknown = block.terms.fields[0].payload.unknown
                misfits[unknown] = max(misfits[unknown], np.sqrt(np.mean((own / block.weights) ** 2)))
                noise.append(own[0])
            else:
                blocks |= dict(
                    zip(block.terms.block_names, np.linalg.norm(own, axis=1).tolist(), strict=True)
                )
        residual, values = math.hypot(*blocks.values(), unseen), self._values(fit)
        sigma, covariance = 0.0, np.zeros((len(fit.constants),) * 2)
        if factor is not None:
            amplification = self._amplification(fit, factor)
        assert amplification is not None
        if noise:
            readings = np.concatenate(noise)
            sigma = float(np.sqrt(readings @ readings / max(len(readings) - len(fit.constants), 1)))
        if factor is not None and len(fit.constants):
            picks = np.eye(len(fit.parameters), len(fit.constants), -fit.model.size) * fit.units.constants
            whitened = factor.whiten(picks)
            covariance = (sigma**2 + residual**2 / rows) * whitened.T @ whitened

        seen = self._seen_error(values, residual, earlier, amplification)
        # Least squares on a sample turns the residual that it cannot remove into noise in the solution.
        hidden = amplification * (residual + _EPSILON) / np.sqrt(rows)
        errors = np.maximum(seen, hidden) + 2 * _EPSILON * self._rms(values)
        sizes = self._variation(values, errors, fit.units)
        condition = np.max(amplification / sizes) * self._least_weight(fit.units)
        estimate = ErrorEstimate(
            residual=_or_infinite(residual),
            total=_or_infinite(float(np.max(np.hypot(errors, sigma * amplification) / sizes))),
            blocks=blocks,
            amplification=amplification,
            undetermined=bool(condition > 1e10 or (condition > 1e5 and np.max(hidden / sizes) > 1e-4)),
            numerical=_or_infinite(float(np.max(errors / sizes))),
            misfits=misfits,
            covariance=covariance,
        )
        if math.isfinite(residual) and (not earlier or residual < earlier[-1].residual / 1.5):
            earlier = [*earlier[-7:], Snapshot(residual, values, self._mark)]
        return estimate, earlier

    def renewed(self, snapshots: list[Snapshot], best: Approximation | None) -> list[Snapshot]:
        """Stored ones are of no use at other probes. The best fit so far then stands for them."""
        if all(math.isclose(own.mark, self._mark) for own in snapshots):
            return snapshots
        return [Snapshot(best.estimate.residual, self._values(best.fit), self._mark)] if best else []

    def compared(self, own: Approximation, other: Approximation) -> Approximation:
        """Where an independent fit is clearly the better one, the distance between the two is the error."""
        ours, theirs = own.estimate, other.estimate
        values, reference = self._values(own.fit), self._values(other.fit)
        gaps = self._rms(values - reference)
        distance = float(np.max(gaps / self._variation(reference, np.zeros_like(gaps), other.fit.units)))
        if not (theirs.numerical < min(distance / 10, 1e-2)):
            return own
        error = distance + theirs.numerical
        noise = math.sqrt(max(ours.total**2 - ours.numerical**2, 0))
        return Approximation(
            own.fit, replace(ours, numerical=error, total=_or_infinite(math.hypot(error, noise)))
        )

    def _least_weight(self, units: Units) -> float:
        return float(np.min(units.data_weights * units.largest_scales)) if not all(self._physics) else 1.0

    def _seen_error(
        self, values: np.ndarray, residual: float, earlier: list[Snapshot], amplification: np.ndarray
    ) -> np.ndarray:
        """An earlier fit's distance from this one shows how much error a unit of residual stands for."""
        worse = [k for k, old in enumerate(earlier) if old.residual >= _CLEARLY_WORSE * residual]
        ratios = [
            self._rms(old.values - values) / max(old.residual, residual, 1e-300)
            for old in earlier[worse[-2:][0] if worse else 0 :]
        ]
        return residual * np.max(ratios if worse else [*ratios, amplification], axis=0)

    def _variation(self, values: np.ndarray, errors: np.ndarray, units: Units) -> np.ndarray:
        spread, natural = self._rms(values - self._probe_weights @ values), units.largest_scales
        is_constant = spread <= np.clip(10 * errors, 1e-11 * natural, 1e-4 * natural)
        return np.where(is_constant, natural, spread)

    def _rms(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self._probe_weights @ values**2)

    def _values(self, fit: Fit) -> np.ndarray:
        system = unweighted(self._equations, self._readouts, self._probes, fit)
        return np.concatenate(system.split(system.residuals(fit.parameters)), axis=1).T

    def _amplification(self, fit: Fit, factor: Triangle) -> np.ndarray:
        """The Frobenius norm of the map from residuals to the solution, linearised about the fit."""
        system = unweighted(self._equations, self._readouts, self._few_probes, fit)
        squares = np.zeros(system.rows)
        for rows, columns, values in system.jacobian(fit.parameters).row_blocks():
            gradients = np.zeros((len(fit.parameters), len(rows)), order="F")
            gradients[columns] = values.T
            squares[rows] = (factor.whiten(gradients) ** 2).sum(axis=0)
        pairs = zip(system.split(squares), self._few_probes, strict=True)
        return np.sqrt(np.sum([own @ cloud.weights for own, cloud in pairs], axis=0))


def block_rms(equations: Equations, clouds: list[Cloud], fit: Fit) -> dict[str, float]:
    """In the units of the equations as they were written."""
    system = unweighted(equations, equations.terms, clouds, fit)
    return {
        name: float(np.sqrt(np.mean(row**2)))
        for terms, rows in zip(equations.terms, system.split(system.residuals(fit.parameters)), strict=True)
        for name, row in zip(terms.block_names, rows, strict=True)
    }


def _or_infinite(value: float) -> float:
    return value if math.isfinite(value) else math.inf


def reweighted_data(units: Units, estimate: ErrorEstimate) -> Units:
    """Readings weigh less as the equations are met better, so that noise cannot bend them.

    With weight w, noise bends the solution by w², and a residual r biases the constants by (r / w)².
    Each unknown's readings are weighted by their own scatter.
    """
    scales = units.largest_scales
    if not estimate.misfits.any():
        return units
    scatter = estimate.misfits / scales
    weight = np.clip(0.3 * np.sqrt(estimate.residual), 1e-5, 1) * np.minimum(
        scatter.max() / (scatter + 1e-300), 100
    )
    return replace(units, data_weights=np.where(scatter > 0, weight, weight.min()) / scales)
