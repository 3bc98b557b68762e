"""The problem about a fit, in a basis that resolves the operator's modes whatever the data excite."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.scaling import with_slopes
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.assembly.system import System
from pdebench.assembly.weighting import Weighting, unweighted
from pdebench.bases.families import Polynomials
from pdebench.bases.model import Bound
from pdebench.bases.spectral import SpectralModel
from pdebench.formulas.jets import JetSpace
from pdebench.posedness.symbols import Symbol, disturbance_scales, inertia
from pdebench.sampling.sampler import Sampler, SamplerOptions

_SPARE_DEGREES = {1: 90, 2: 15, 3: 7}  # beyond the waves' own; by the number of coordinates, and 3 with more
_DEGREES_A_RADIAN = 1.2
_MOST_FUNCTIONS = 2500
_DISTINCT = 1e-11  # the least singular value of the basis on the domain that is kept
_DOUBT = 3.0
SETTLED = 1e-7  # a shorter step of Newton's method may be rounding


@dataclass(frozen=True)
class _Corrected:
    """A model whose parameters add functions of `basis` to a fit."""

    fit: Fit
    basis: SpectralModel
    factors: np.ndarray  # [regions, unknowns]: from the fit's units to the basis's

    def __getattr__(self, name: str) -> Any:
        return getattr(self.basis, name)

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> Bound:
        model, own = self.fit.model, self.fit.parameters[self.fit.model.columns(region)]
        shift = model.jets_at(region, space, own, points) * self.factors[region]
        return _Shifted(shift, self.basis.bind(region, space, points))


@dataclass(frozen=True)
class _Shifted:
    shift: np.ndarray
    bound: Bound

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        return self.shift + self.bound.jets(parameters)

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        return self.bound.pullback(parameters, points, cotangents)


class Mode(NamedTuple):
    rate: float  # of its growth
    shape: np.ndarray  # of norm 1


def probing_basis(
    equations: Equations, singularities: SingularitiesOf, wavenumber: float, share: float = 1
) -> SpectralModel | None:
    """Constant in time. None if it would be too large."""
    problem = equations.problem
    space, steady = len(problem.coordinates), (0,) * bool(problem.time)
    degrees = [
        _DEGREES_A_RADIAN * wavenumber * frame.half[:space] + share * _SPARE_DEGREES.get(space, 3)
        for frame in equations.frames
    ]
    if max(np.prod(np.sort(own)[-3:]) for own in degrees) > 6 * _MOST_FUNCTIONS:
        return None
    families = tuple(
        (Polynomials((*map(round, own), *steady)), *(() if steady else singularities(region).holes))
        for region, own in enumerate(degrees)
    )
    basis = SpectralModel(families, equations.frames, len(problem.unknowns))
    return basis if basis.size <= _MOST_FUNCTIONS else None


class Linearisation:
    """A change is a vector whose norm is the root mean square of the unknowns' change, each in its scale."""

    def __init__(
        self,
        equations: Equations,
        singularities: SingularitiesOf,
        fit: Fit,
        basis: SpectralModel,
        time: float | None = None,
    ) -> None:
        """With a `time`, the coefficients are frozen at it."""
        self._equations, self._fit = equations, fit
        sampler = Sampler(equations, singularities, "sobol", SamplerOptions())
        counts = sampler.counts([2 * basis.functions(region) + 100 for region in equations.regions])
        clouds = sampler.graded(counts, np.random.default_rng(0), chebyshev=True)
        if time is not None:
            clouds = [
                replace(own, points=np.c_[own.points[:, :-1], np.full(len(own), time)]) for own in clouds
            ]
        scales = disturbance_scales(equations, fit)
        model: Any = _Corrected(fit, basis, fit.units.scales / scales)
        corrected = Fit(model, np.zeros(basis.size), replace(fit.units, scales=scales))
        corrected = replace(corrected, units=with_slopes(equations, clouds, corrected))
        blocks = Weighting(equations, singularities).blocks(clouds, corrected)
        blocks = [block for block in blocks if block.terms.part.kind != "initial"]
        self._system, self.clouds = (
            System(blocks, corrected, equations.space),
            clouds[: len(equations.regions)],
        )
        readouts = unweighted(equations, [*map(equations.readout, equations.regions)], self.clouds, corrected)
        values = _dense(readouts, corrected.parameters)
        scales = np.concatenate([np.repeat(own, len(c)) for own, c in zip(scales, self.clouds, strict=True)])
        _, sizes, directions = np.linalg.svd(
            np.linalg.qr(values / scales[:, None], "r") / np.sqrt(len(values))
        )
        is_distinct = sizes > _DISTINCT * sizes[0]
        self.to_parameters = directions[is_distinct].T / sizes[is_distinct]
        parts = np.split(values @ self.to_parameters, readouts.starts[1:-1])
        # By region: [unknowns, points, changes].
        self.values = [
            own.reshape(-1, len(c), own.shape[1]) for own, c in zip(parts, self.clouds, strict=True)
        ]
        self.none = np.zeros(is_distinct.sum())

    def residuals(self, change: np.ndarray) -> np.ndarray:
        return self._system.residuals(self.to_parameters @ change)

    def jacobian(self, change: np.ndarray) -> np.ndarray:
        return _dense(self._system, self.to_parameters @ change) @ self.to_parameters

    def mass(self) -> tuple[np.ndarray, int] | None:
        """The rows that multiply the change's highest derivative in time, and its order."""
        system, order = self._system, 1
        mass = np.zeros((system.rows, len(self.none)))
        for region, (block, cloud) in enumerate(zip(system.blocks, self.clouds, strict=False)):
            found = inertia(
                self._equations, region, Symbol.of(self._equations, block.terms, self._fit, cloud)
            )
            if not found:
                return None
            rows, order = np.einsum("peu,upc->epc", found[0], self.values[region]), found[1]
            mass[system.starts[region] : system.starts[region + 1]] = np.vstack(
                rows * block.weights[..., None]
            )
        return mass, order

    def fastest_growth(self, change: np.ndarray, most: float = np.inf) -> Mode | None:
        """Each eigenvalue is lowered by a few times its residual, so an unresolved one never leads.

        One that is larger than `most` is spurious.
        """
        jacobian, found = self.jacobian(change), self.mass()
        if not found or not np.isfinite(jacobian).all() or not np.isfinite(found[0]).all():
            return None
        mass, order = found
        inverses, shapes = np.linalg.eig(-np.linalg.lstsq(jacobian, mass)[0].astype(complex))
        values = 1 / np.where(inverses == 0, -np.inf, inverses)
        moved = mass @ shapes
        misses = np.linalg.norm(jacobian @ shapes + moved * values, axis=0) / np.linalg.norm(moved, axis=0)
        # Beside a large eigenvalue, the conditions weigh little. A mode that ignores them is spurious.
        misses += np.abs(values) * np.linalg.norm(jacobian[~mass.any(axis=1)] @ shapes, axis=0)
        lowered = np.nan_to_num(np.where(np.abs(values) > most, np.nan, values - _DOUBT * misses), nan=-1e300)
        rates = lowered.real if order == 1 else np.sqrt(lowered.real.clip(0))
        shape = shapes[:, rates.argmax()].real
        return Mode(float(rates.max()), shape / np.linalg.norm(shape))

    def instability(self, change: np.ndarray) -> Mode | None:
        mode = self.fastest_growth(change)
        return mode if mode and mode.rate > 0 else None

    def newton(self, change: np.ndarray, steps: int) -> tuple[np.ndarray, bool]:
        """Where undamped steps lead, and whether they die away. Past a fold they wander instead."""
        lengths = [0.0]
        for _ in range(steps):
            residuals, jacobian = self.residuals(change), self.jacobian(change)
            if not (np.isfinite(residuals).all() and np.isfinite(jacobian).all()):
                break
            step = np.linalg.lstsq(jacobian, -residuals)[0]
            change, lengths = change + step, [*lengths, float(np.linalg.norm(step))]
            if lengths[-1] < max(SETTLED, 1e-3 * min(lengths[1], 1)):
                return change, True
        return change, False


def _dense(system: System, parameters: np.ndarray) -> np.ndarray:
    matrix = np.zeros((system.rows, len(parameters)))
    for rows, columns, values in system.jacobian(parameters).row_blocks():
        matrix[rows, columns] = values
    return matrix
