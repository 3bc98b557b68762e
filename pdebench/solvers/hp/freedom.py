"""Whether a side that was left free needs a condition. Least squares would just pick one smooth answer."""

import numpy as np

from pdebench.assembly.sites import Iterate, Origin, Sites
from pdebench.bases import legendre
from pdebench.solvers.hp.space import Space

_DIRECTIONS = np.linspace(0, np.pi, 16, endpoint=False)
# Where the lower terms outweigh the leading ones by this, as at an outflow or on an axis, none is needed.
_DOMINANT = 50.0


def lacks_condition(space: Space, iterate: Iterate, origin: Origin) -> bool:
    """An elliptic system in the plane needs conditions all round."""
    formulation, tiling = space.formulation, space.tiling
    if formulation.dimension < 2 or not formulation.equations.problem.is_partly_free:
        return False
    seams = formulation.tiler.seams(tiling)
    is_free = [
        second < 0 and not formulation.tiler.parts(surface)
        for surface, second in zip(seams.surfaces.tolist(), seams.patches[:, 1].tolist(), strict=True)
    ]
    for region, structure in enumerate(formulation.structures):
        members = np.flatnonzero(is_free & (tiling.regions[seams.patches[:, 0]] == region))
        derivatives = legendre.indices(structure.order, 2)
        below = np.subtract.outer(structure.drops, structure.lags)[..., None] - derivatives.sum(axis=1)
        waves = np.prod(np.c_[np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)][:, None] ** derivatives, axis=2)
        for _, rule in formulation.tiler.seam_rules(seams, members, 2) if len(members) else ():
            patches, which = seams.patches[rule.members, :1].T, np.full(len(rule.members), region)
            sites = Sites(rule, patches, rule.points[None], formulation.terms, which, structure.order)
            slopes = sites.linearised(iterate, origin, False).slopes[0, ..., -1]
            symbols = np.linalg.det(np.nan_to_num(np.einsum("meud,wd->mweu", slopes * (below == 0), waves)))
            is_elliptic = (symbols > 0).all(axis=1) | (symbols < 0).all(axis=1)
            own = np.arange(len(structure.leads)), structure.leads
            leading, lower = ((np.abs(slopes) * (below == k))[:, *own].sum(axis=2) for k in (0, 1))
            if (is_elliptic & (lower * formulation.tiler.extent < _DOMINANT * leading).all(axis=1)).any():
                return True
    return False
