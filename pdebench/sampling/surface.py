"""Points on the whole surface of a region."""

from functools import partial

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.problems.loci import through
from pdebench.problems.problem import Problem


def surface_of(problem: Problem, region: int, count: int, draw: Draw) -> Cloud:
    """On a region's boundary and interfaces alike, with normals that point out of it."""
    layout = problem.layout
    others = [a + b - region for a, b in layout.touching() if region in (a, b)]
    surfaces = [
        partial(layout.boundary, region),
        *(partial(layout.interface, region, other) for other in others),
    ]
    clouds = [through(problem.time, surface)(count // len(surfaces) + 1, draw) for surface in surfaces]
    return Cloud.joined(clouds)
