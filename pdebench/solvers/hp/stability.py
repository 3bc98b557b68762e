"""Whether a steady solution is stable, from the rightmost λ of J v = −λ M v on patches.

Method: Arnoldi's, on (J + σM)⁻¹M with a real shift. Its Krylov space is that of the Cayley transform, which
maps the growing modes outside the unit circle (Meerbergen and Roose, IMA J. Numer. Anal. 16, 1996).
"""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.formulation import Formulation
from pdebench.bases import legendre
from pdebench.heartbeat import beat
from pdebench.patches.tiling import Refinement, Tiler, Tiling
from pdebench.solvers.hp.resolvent import Resolvent
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.start import first_patches, obstacle

_ARNOLDI_STEPS = 60
_DOUBT = 3.0  # times its residual, by which each eigenvalue is lowered
_REACH = 10.0  # times the shift: no mode beyond it is resolved
# The share of a mode's norm in the highest degree: below the one it is resolved, above the other it is noise.
_RESOLVED, _NOISE = 0.06, 0.5
_SHIFTS = (1, 0.1, 0.01)  # of the bound on the rate, which can be far too high
_PATCHES = (32, 128, 512, 2048)  # about; a plain solution needs fewer than its disturbances do


def is_unstable(equations: Equations, fit: Fit, tiling: Tiling | None, bound: float) -> bool | None:
    """None if patches cannot tell. `tiling` is the fit's own, and no mode grows much faster than `bound`."""
    if obstacle(equations):
        return None
    tiler, first = first_patches(equations)
    formulation, tiling = Formulation(equations, tiler), tiling or first
    for count in _PATCHES:
        tiling = _divided(tiler, tiling, count)
        space = Space(formulation, tiling, np.full(len(tiling), formulation.least_degree))
        for shift in bound * np.array(_SHIFTS):
            if not (modes := _modes(space, fit, shift)):
                return None
            rates, doubts, tails = modes
            if (rates > doubts).any():
                break
            if len(rates) and doubts[rates.argmax()] < -rates.max():
                return False
        else:
            return None
        if (tails[rates > doubts] < _RESOLVED).any():
            return True
    return None


def _modes(space: Space, fit: Fit, shift: float) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Their rates, how far those may be off, and their shares in the highest degree."""
    if not (resolvent := Resolvent(space, fit, shift)).is_defined:
        return None
    basis, hessenberg = _arnoldi(resolvent)
    if not np.isfinite(hessenberg).all():
        return None
    inverses, shapes = np.linalg.eig(hessenberg[:-1])
    values, misses = shift - 1 / inverses, hessenberg[-1, -1] * np.abs(shapes[-1] / inverses**2)
    lower, every = legendre.count(space.degrees[0] + np.array([-1, 0]), space.formulation.dimension)
    highest = basis[:-1].reshape(_ARNOLDI_STEPS, -1, every)[..., lower:].reshape(_ARNOLDI_STEPS, -1)
    tails = np.linalg.norm(shapes.T @ highest, axis=1)
    is_mode = (np.abs(values) < _REACH * shift) & (tails < _NOISE)
    return values.real[is_mode], _DOUBT * misses[is_mode], tails[is_mode]


def _divided(tiler: Tiler, tiling: Tiling, count: int) -> Tiling:
    longest = (np.prod(2 * tiling.halves, axis=1).sum() / count) ** (1 / tiling.centers.shape[1])
    while (is_long := tiling.halves > longest).any():
        finer = tiler.refined(tiling, Refinement(0 * tiling.regions, np.where(is_long, 0, np.nan)))[0]
        if len(finer) == len(tiling):
            break
        tiling = finer
    return tiling


def _arnoldi(resolvent: Resolvent) -> tuple[np.ndarray, np.ndarray]:
    """The orthonormal basis by rows, and the Hessenberg matrix."""
    basis = np.zeros((_ARNOLDI_STEPS + 1, resolvent.size))
    hessenberg = np.zeros((_ARNOLDI_STEPS + 1, _ARNOLDI_STEPS))
    # Two applications take a random vector into the constraints.
    start = resolvent(resolvent(np.random.default_rng(0).normal(size=resolvent.size)))
    basis[0] = start / np.linalg.norm(start)
    for step in range(_ARNOLDI_STEPS):
        beat()
        vector = resolvent(basis[step])
        for _ in range(2):
            shares = basis[: step + 1] @ vector
            vector -= shares @ basis[: step + 1]
            hessenberg[: step + 1, step] += shares
        hessenberg[step + 1, step] = np.linalg.norm(vector)
        basis[step + 1] = vector / hessenberg[step + 1, step]
    return basis, hessenberg
