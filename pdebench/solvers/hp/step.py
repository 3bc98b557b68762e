"""One linear solve on patches, which for a nonlinear problem is one step of Newton's method."""

from dataclasses import dataclass

import numpy as np

from pdebench.assembly.formulation import SeamSites
from pdebench.assembly.seam_system import SeamRows, SeamSystem
from pdebench.assembly.seams import Moments, moments_of, seam_rows
from pdebench.assembly.sites import Iterate, Origin, Sites
from pdebench.assembly.sizes import Sizes, patch_sizes
from pdebench.assembly.structure import Structure
from pdebench.assembly.trefftz import Kernels, kernels
from pdebench.bases import legendre
from pdebench.bases.piecewise import Polynomials
from pdebench.linalg.multifrontal import SparseQR
from pdebench.solvers.hp.inference import Inference, infer
from pdebench.solvers.hp.space import Space

_DUALS = 3  # smooth sources; one alone may leave a gap or a corner unloaded
_DUAL_WAVENUMBER = 4.0  # radians across the domain
_RIDGE = 1e-13  # picks small coefficients where a patch fills little of its frame
# Work is counted in gigaflops, not seconds, so that it repeats. These stand for the time spent outside LAPACK.
_PATCH_OVERHEAD, _STEP_OVERHEAD = 0.008, 0.3


@dataclass(frozen=True)
class Step:
    """Spectra are [patches, unknowns, degrees]: a patch's mean, then the norm of its terms of each degree."""

    iterate: Iterate
    spectra: np.ndarray
    dual: np.ndarray  # the same norms for smooth sources and no other data
    response: np.ndarray  # by unknown: the change of the solution for a random misfit of size 1 in each row
    leak: float  # the sum of what the mortars' means miss
    sizes: Sizes
    moments: list[Moments]
    inference: Inference | None
    gigaflops: float


class Stepper:
    """The right sides are the problem's own, one for each inferred constant, and those of the dual problem."""

    def __init__(self, space: Space, origin: Origin, factors: np.ndarray) -> None:
        self._space, self._origin, self._factors = space, origin, factors[space.tiling.regions]
        equations = space.formulation.equations
        self._is_linear = equations.is_linear
        # Each point condition may stand for a balance, which the dual source has to keep.
        self._duals = _DUALS + sum(
            len(terms.residuals) for terms in equations.terms if terms.part.kind == "point"
        )

    def step(self, about: Iterate, scales: np.ndarray, infers: bool) -> Step | None:
        """`scales` are the sizes of the unknowns. None if anything is not finite."""
        space = self._space
        local = space.mapped(lambda own: self._eliminated(*own, about, scales), space.interiors)
        order = np.argsort(np.concatenate([own.members for own, _ in local]))
        sizes = Sizes(*(np.concatenate(own)[order] for own in zip(*(own for _, own in local), strict=True)))
        widths = np.concatenate([np.full(len(own.members), own.width) for own, _ in local])[order]
        series = [own for kernel, _ in local for own in kernel.series]
        series = [series[index] for index in order.tolist()]
        joined = space.mapped(lambda seams: self._joined(seams, about, sizes, series, widths), space.seams)
        system = SeamSystem(joined, widths)
        if not system.is_finite:
            return None

        is_used = np.arange(widths.max()) < widths[:, None]
        weights = np.zeros((*is_used.shape, joined[0].right.shape[2]))
        factor = SparseQR(widths, system.rows, system.residuals(weights), _RIDGE)
        # One step of iterative refinement regains the digits that the heavy rows cost the light ones.
        weights[is_used] = factor.solution
        weights[is_used] += factor.solve(system.transposed_times(system.residuals(weights), weights)[is_used])
        residuals = system.residuals(weights)
        noise = np.random.default_rng(0).normal(size=(is_used.sum(), 1))
        wobble = np.zeros((*is_used.shape, 1))
        wobble[is_used] = factor.back_substitute(noise)

        mixing, constants = np.zeros((weights.shape[2], 1 + _DUALS + len(about.constants))), about.constants
        mixing[0, 0], inference = 1, None
        physics = residuals[:, -self._duals :]
        mixing[-self._duals :, 1 : 1 + _DUALS] = np.linalg.eigh(physics.T @ physics)[1][:, :_DUALS]
        if infers:
            readings = [
                (own.seams, own.residuals(weights)[:, 0]) for own in joined if own.seams.kind == "data"
            ]
            inference = infer(readings, constants)
            mixing[1 : 1 + len(constants), 0], mixing[1 : 1 + len(constants), 1 + _DUALS :] = (
                inference.change,
                inference.roots,
            )
            constants = constants + inference.change
        coefficients, spectra = self._expanded(
            [own for own, _ in local], np.dstack([weights @ mixing, wobble]), mixing
        )
        if inference:
            inference = inference._replace(
                scatter=np.sqrt(space.mean((spectra[1 + _DUALS : -1] ** 2).sum(axis=(0, 3))))
            )
        tiling = space.tiling
        return Step(
            Iterate(
                about.offsets,
                Polynomials(tiling.centers, tiling.axes, space.degrees, coefficients),
                constants,
            ),
            spectra[0],
            np.linalg.norm(spectra[1 : 1 + _DUALS], axis=0),
            np.sqrt(space.mean((spectra[-1] ** 2).sum(axis=2))),
            system.leak(residuals @ mixing[:, 0]),
            sizes,
            [own.moments for own in joined],
            inference,
            factor.gigaflops
            + sum(own.gigaflops for own, _ in local)
            + _PATCH_OVERHEAD * len(space)
            + _STEP_OVERHEAD,
        )

    def _eliminated(
        self, sites: Sites, structure: Structure, degree: int, about: Iterate, scales: np.ndarray
    ) -> tuple[Kernels, Sizes]:
        space, members = self._space, sites.rule.members
        right, (slopes,), by_constant = sites.linearised(about, self._origin, self._is_linear)
        # The energy of a misfit of size 1 on a patch of size h is h^(dimension − order).
        by_size = space.relative_sizes[members, None] ** ((structure.order - sites.points.shape[-1]) / 2)
        own_scales = scales * self._factors[members] * by_size
        sizes = patch_sizes(slopes, space.tiling.axes[members], own_scales, structure, degree, sites.order)
        sources = self._dual_sources(
            sites, structure, slopes, scales * self._factors[members] ** 2 * sizes.softness[:, None]
        )
        rights = np.concatenate([right[:, :, None], -by_constant, sources], axis=2)
        return kernels(
            space.tiling, sites.rule, structure, degree, sites.order, slopes, rights, sizes.units
        ), sizes

    def _dual_sources(
        self, sites: Sites, structure: Structure, slopes: np.ndarray, scales: np.ndarray
    ) -> np.ndarray:
        """Long waves that share no symmetry with the problem, and so excite every singularity."""
        lower, upper = self._space.formulation.equations.problem.bounds()
        orders = legendre.indices(sites.order, len(lower)).sum(axis=1)
        gains = np.abs(slopes[..., slopes.shape[-1] // 2]) @ (
            (orders == sites.order) / self._space.formulation.tiler.extent**orders
        )
        amplitudes = (gains @ scales[..., None])[..., 0] * np.equal(structure.drops, structure.order)
        # The golden angle spreads any number of directions and phases evenly.
        angles = 2.39996 * np.arange(len(structure.drops) * self._duals).reshape(-1, self._duals, 1)
        waves = _DUAL_WAVENUMBER * np.cos(angles + np.pi / 2 * np.arange(len(lower)))
        phases = waves @ ((sites.points[0] - lower) / (upper - lower) - 0.5).swapaxes(1, 2)[:, None]
        return amplitudes[..., None, None] * np.cos(phases + 0.4 * angles)

    def _joined(
        self, seams: SeamSites, about: Iterate, sizes: Sizes, series: list[np.ndarray], widths: np.ndarray
    ) -> SeamRows:
        origin = self._origin._replace(share=0) if seams.kind == "data" else self._origin
        linearised, patches = seams.sites.linearised(about, origin, self._is_linear), seams.sites.patches
        moments = moments_of(seams, linearised.slopes, sizes, self._space.formulation.order)
        degree, widest = int(self._space.degrees[patches].max()), int(widths[patches].max())
        given = np.concatenate([linearised.right[:, :, None], -linearised.by_constant], axis=2)
        sides = given.shape[2] + self._duals
        functions = legendre.count(degree, seams.sites.points.shape[-1])
        gathered = np.zeros((*patches.shape, len(about.offsets), functions, widest + sides))
        for own, patch in zip(
            gathered.reshape(-1, *gathered.shape[2:]), patches.ravel().tolist(), strict=True
        ):
            polynomials = series[patch]
            own[:, : polynomials.shape[1], : widths[patch]] = polynomials[..., :-sides]
            own[:, : polynomials.shape[1], widest:] = polynomials[..., -sides:]
        blocks = seam_rows(seams, linearised, moments, self._space.tiling, degree, list(gathered))
        right = -sum(block[..., widest:] for block in blocks)
        right[..., : -self._duals] += moments.rows(given.swapaxes(2, 3))
        return SeamRows(seams, moments, [block[..., :widest] for block in blocks], right)

    def _expanded(
        self, local: list[Kernels], weights: np.ndarray, mixing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first column's Legendre series, and the spectra of all. The last has no particular solution."""
        space, mixing = self._space, np.c_[mixing, np.zeros(len(mixing))]
        dimension, unknowns, highest = (
            space.formulation.dimension,
            space.formulation.unknowns,
            int(space.degrees.max()),
        )
        coefficients = np.zeros((len(space), unknowns, legendre.count(highest, dimension)))
        spectra = np.zeros((weights.shape[2], len(space), unknowns, highest + 1))
        for own in local:
            full = np.concatenate(
                [weights[own.members, : own.width], mixing[None].repeat(len(own.members), 0)], axis=1
            )
            coefficients[own.members, :, : own.series.shape[2]] = (own.series @ full[:, None, :, :1])[..., 0]
            terms, degree = (
                np.moveaxis(own.spectra @ full[:, None], -1, 0),
                int(space.degrees[own.members[0]]),
            )
            norms = np.sqrt(
                np.add.reduceat(terms**2, legendre.count(np.arange(-1, degree), dimension), axis=-1)
            )
            norms[..., 0] = -terms[..., 0]  # a Householder reflection turns the constant over
            spectra[:, own.members, :, : degree + 1] = norms
        return coefficients, spectra
