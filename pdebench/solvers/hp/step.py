"""One linear solve on patches, which for a nonlinear problem is one step of Newton's method."""

from dataclasses import dataclass

import numpy as np

from pdebench.assembly.formulation import Interior, SeamSites
from pdebench.assembly.seam_system import SeamRows, SeamSystem
from pdebench.assembly.seams import Moments, moments_of, seam_rows
from pdebench.assembly.sites import Iterate, Linearised, Origin
from pdebench.assembly.sizes import Sizes
from pdebench.assembly.trefftz import Kernels, kernels
from pdebench.bases import legendre
from pdebench.bases.piecewise import Polynomials
from pdebench.linalg.multifrontal import SparseQR
from pdebench.solvers.hp.dual import DUALS, DualSources
from pdebench.solvers.hp.inference import Inference, infer
from pdebench.solvers.hp.space import Space

RIDGE = 1e-13  # picks small coefficients where a patch fills little of its frame
# Work is counted in gigaflops, so that it repeats. These stand for the time spent outside LAPACK.
_PATCH_OVERHEAD, _STEP_OVERHEAD = 0.008, 0.3


@dataclass(frozen=True)
class Step:
    """Spectra are [patches, unknowns, degrees]: a patch's mean, then the norm of its terms of each degree."""

    iterate: Iterate
    spectra: np.ndarray
    dual: np.ndarray  # the same norms for the dual sources
    response: np.ndarray  # by unknown: the change of the solution for a random misfit of size 1 in each row
    leak: float  # the sum of what the mortars' means miss
    sizes: Sizes
    moments: list[Moments]
    inference: Inference | None
    gigaflops: float


class Stepper:
    """The right sides are the problem's own, one for each inferred constant, and the dual sources."""

    def __init__(self, space: Space, origin: Origin, factors: np.ndarray, infers: bool) -> None:
        self._space, self._origin, self._infers = space, origin, infers
        self._factors, self._duals = factors[space.tiling.regions], DualSources(space.formulation)
        self._is_linear = space.formulation.equations.is_linear

    def step(self, about: Iterate, scales: np.ndarray) -> Step | None:
        """`scales` are the sizes of the unknowns. None if anything is not finite."""
        space = self._space
        batches = space.mapped(lambda interior: self._eliminated(interior, about, scales), space.interiors)
        local, sizes, series, widths = gathered(batches)
        joined = space.mapped(lambda seams: self._joined(seams, about, sizes, series, widths), space.seams)
        system = SeamSystem(joined, widths)
        if not system.is_finite:
            return None
        weights, wobble, work = _least_squares(system, widths)

        # Each column of `mixing` combines the right sides: the solution, the duals, and the noise's effects.
        residuals, count = system.residuals(weights), len(about.constants)
        mixing, inference = np.zeros((weights.shape[2], 1 + DUALS + count)), None
        mixing[0, 0] = 1
        mixing[1 + count :, 1 : 1 + DUALS] = self._duals.balanced(residuals[:, 1 + count :])
        if self._infers:
            readings = [(own.seams, own.residuals(weights)) for own in joined if own.seams.kind == "data"]
            inference = infer(readings, about.constants)
            mixing[1 : 1 + count, 0], mixing[1 : 1 + count, 1 + DUALS :] = inference.change, inference.roots
        polynomials, spectra = _expanded(space, local, np.dstack([weights @ mixing, wobble]), mixing)
        squares = (spectra**2).sum(axis=3)
        scatter = np.sqrt(space.mean(squares[1 + DUALS : -1].sum(axis=0)))
        return Step(
            iterate=Iterate(about.offsets, polynomials, about.constants + mixing[1 : 1 + count, 0]),
            spectra=spectra[0],
            dual=np.linalg.norm(spectra[1 : 1 + DUALS], axis=0),
            response=np.sqrt(space.mean(squares[-1])),
            leak=system.leak(residuals @ mixing[:, 0]),
            sizes=sizes,
            moments=[own.moments for own in joined],
            inference=inference and inference._replace(scatter=scatter),
            gigaflops=work
            + sum(own.gigaflops for own in local)
            + _PATCH_OVERHEAD * len(space)
            + _STEP_OVERHEAD,
        )

    def _eliminated(self, interior: Interior, about: Iterate, scales: np.ndarray) -> tuple[Kernels, Sizes]:
        sites, structure, _ = interior
        factors = self._factors[sites.rule.members]
        right, (slopes,), by_constant = sites.linearised(about, self._origin, self._is_linear)
        sizes = self._space.sizes(interior, slopes, scales * factors)
        sources = self._duals.on(sites, structure, slopes, scales * factors**2 * sizes.softness[:, None])
        rights = np.concatenate([right[:, :, None], -by_constant, sources], axis=2)
        return kernels(self._space.tiling, interior, slopes, rights, sizes.units), sizes

    def _joined(
        self, seams: SeamSites, about: Iterate, sizes: Sizes, series: list[np.ndarray], widths: np.ndarray
    ) -> SeamRows:
        origin = self._origin._replace(share=0) if seams.kind == "data" else self._origin
        linearised = seams.sites.linearised(about, origin, self._is_linear)
        moments, blocks, particular = traces(self._space, seams, linearised, sizes, series, widths)
        given = np.concatenate([linearised.right[:, :, None], -linearised.by_constant], axis=2)
        right = -np.sum(particular, axis=0)
        right[..., : given.shape[2]] += moments.rows(given.swapaxes(2, 3))
        return SeamRows(seams, moments, blocks, right)


def gathered(
    batches: list[tuple[Kernels, Sizes]],
) -> tuple[list[Kernels], Sizes, list[np.ndarray], np.ndarray]:
    """The kernels by batch; and by patch the sizes, the kernel's series, and its width."""
    local, by_batch = [own for own, _ in batches], [own for _, own in batches]
    order = np.argsort(np.concatenate([own.members for own in local]))
    sizes = Sizes(*(np.concatenate(own)[order] for own in zip(*by_batch, strict=True)))
    widths = np.concatenate([np.full(len(own.members), own.width) for own in local])[order]
    series = [own for batch in local for own in batch.series]
    return local, sizes, [series[index] for index in order.tolist()], widths


def traces(
    space: Space,
    seams: SeamSites,
    linearised: Linearised,
    sizes: Sizes,
    series: list[np.ndarray],
    widths: np.ndarray,
) -> tuple[Moments, list[np.ndarray], list[np.ndarray]]:
    """By side, the seams' rows for the kernels, and those for the particular solutions."""
    patches, sides = seams.sites.patches, series[0].shape[2] - widths[0]
    moments = moments_of(seams, linearised.slopes, sizes, space.formulation.order)
    degree, widest = int(space.degrees[patches].max()), int(widths[patches].max())
    functions = legendre.count(degree, space.formulation.dimension)
    padded = np.zeros((patches.size, space.formulation.unknowns, functions, widest + sides))
    for own, patch in zip(padded, patches.ravel().tolist(), strict=True):
        own[:, : series[patch].shape[1], : widths[patch]] = series[patch][..., :-sides]
        own[:, : series[patch].shape[1], widest:] = series[patch][..., -sides:]
    blocks = seam_rows(seams, linearised, moments, space.tiling, degree, np.split(padded, len(patches)))
    return moments, [block[..., :widest] for block in blocks], [block[..., widest:] for block in blocks]


def _least_squares(system: SeamSystem, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The kernels' weights [patches, functions, right sides], those for a random misfit, and the work."""
    is_used = np.arange(widths.max()) < widths[:, None]
    weights, wobble = np.zeros((*is_used.shape, system.sides)), np.zeros((*is_used.shape, 1))
    factor = SparseQR(widths, system.rows, system.residuals(weights), RIDGE)
    weights[is_used] = factor.solution
    # One step of iterative refinement regains the digits that the heavy rows cost the light ones.
    weights[is_used] += factor.solve(system.transposed_times(system.residuals(weights), weights)[is_used])
    wobble[is_used] = factor.back_substitute(np.random.default_rng(0).normal(size=(is_used.sum(), 1)))
    return weights, wobble, factor.gigaflops


def _expanded(
    space: Space, local: list[Kernels], weights: np.ndarray, mixing: np.ndarray
) -> tuple[Polynomials, np.ndarray]:
    """The first column's Legendre series, and the spectra of all. The last has no particular solution."""
    mixing, highest = np.c_[mixing, np.zeros(len(mixing))], int(space.degrees.max())
    dimension, unknowns = space.formulation.dimension, space.formulation.unknowns
    coefficients = np.zeros((len(space), unknowns, legendre.count(highest, dimension)))
    spectra = np.zeros((weights.shape[2], len(space), unknowns, highest + 1))
    for members, width, series, orthonormal, _ in local:
        full = np.concatenate([weights[members, :width], mixing[None].repeat(len(members), 0)], axis=1)[
            :, None
        ]
        coefficients[members, :, : series.shape[2]] = (series @ full[..., :1])[..., 0]
        terms, degree = np.moveaxis(orthonormal @ full, -1, 0), int(space.degrees[members[0]])
        norms = np.sqrt(np.add.reduceat(terms**2, legendre.count(np.arange(-1, degree), dimension), axis=-1))
        norms[..., 0] = -terms[..., 0]  # a Householder reflection turns the constant over
        spectra[:, members, :, : degree + 1] = norms
    return Polynomials(space.tiling.centers, space.tiling.axes, space.degrees, coefficients), spectra
