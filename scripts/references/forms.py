"""The weak forms of the reference solutions, and their direct solution."""

from collections.abc import Callable, Mapping
from typing import Any

import ngsolve as ng
from ngsolve import ds, dx, grad

Form = Any  # a sum of integrals
Coefficient = ng.CoefficientFunction


def solve(field: ng.GridFunction, left: Form, right: Form, definite: bool = True) -> float:
    """Solves for the free values of `field`, and returns the relative size of the change."""
    space = field.space
    form = ng.BilinearForm(space, condense=True, store_inner=True)
    form += left
    form.Assemble()
    load = ng.LinearForm(space)
    load += right
    load.Assemble()
    skeleton = form.mat.Inverse(space.FreeDofs(True), inverse="sparsecholesky" if definite else "umfpack")
    one = ng.IdentityMatrix(space.ndof)
    lift, lift_transposed = form.harmonic_extension, form.harmonic_extension_trans
    matrix = (one - lift_transposed) @ (form.mat + form.inner_matrix) @ (one - lift)
    inverse = (one + lift) @ skeleton @ (one + lift_transposed) + form.inner_solve
    start = field.vec.CreateVector()
    start.data = field.vec
    for _ in range(3):  # iterative refinement, since the pivots span many decades
        residual = (load.vec - matrix * field.vec).Evaluate()
        field.vec.data += inverse * residual
    start.data -= field.vec
    return start.Norm() / field.vec.Norm()


def newton(step: Callable[[], float], change: float) -> None:
    """The step after a relative change of `change` would be about its square."""
    if not any(step() < change for _ in range(20)):
        raise RuntimeError("Newton's method did not converge")


def conduction(
    mesh: ng.Mesh,
    order: int,
    conductivity: Mapping[str, float],
    fixed: Mapping[str, float],
    films: Mapping[str, tuple[float, float]] | None = None,
    source: float = 0,
    velocity: Coefficient | None = None,
) -> ng.GridFunction:
    """`films` gives an edge its heat transfer coefficient and its ambient temperature."""
    field = ng.GridFunction(ng.H1(mesh, order=order, dirichlet="|".join(fixed)))
    field.Set(mesh.BoundaryCF(dict(fixed), default=0), ng.BND)
    u, v = field.space.TnT()
    area = dx(bonus_intorder=4)
    left = mesh.MaterialCF(dict(conductivity)) * grad(u) * grad(v) * area
    right = ng.Parameter(source) * v * area
    if velocity is not None:
        left += velocity * grad(u) * v * area
    for name, (transfer, ambient) in (films or {}).items():
        left += transfer * u * v * ds(name, bonus_intorder=4)
        right += ng.Parameter(transfer * ambient) * v * ds(name, bonus_intorder=4)
    solve(field, left, right, definite=velocity is None)
    return field


def strain(u: Coefficient) -> Coefficient:
    return ng.Sym(ng.Grad(u))


def clamped_plate(mesh: ng.Mesh, order: int, load: float) -> ng.GridFunction:
    """lap(lap(w)) = load by the Hellan-Herrmann-Johnson method, hybridised so that it is definite."""
    moments = ng.HDivDiv(mesh, order=order - 1, discontinuous=True)
    deflections = ng.H1(mesh, order=order, dirichlet=".*")
    slopes = ng.NormalFacetFESpace(mesh, order=order - 1, dirichlet=".*")
    field = ng.GridFunction(deflections * moments * slopes)
    (w, moment, slope), (v, test_moment, test_slope) = field.space.TnT()
    n = ng.specialcf.normal(2)

    def work(m: Coefficient, u: Coefficient, turn: Coefficient) -> Form:
        kink = (m * n) * n * ((grad(u) - turn) * n)
        return ng.InnerProduct(m, u.Operator("hesse")) * dx - kink * dx(element_boundary=True)

    left = work(moment, v, test_slope) + work(test_moment, w, slope)
    solve(field, left - ng.InnerProduct(moment, test_moment) * dx, load * v * dx)
    return field.components[0]


def navier_stokes_step(field: ng.GridFunction, viscosity: float) -> float:
    """One Newton step for the velocity and the pressure in `field`."""
    (u, p), (v, q) = field.space.TnT()
    old = field.components[0]
    convection = (ng.Grad(u) * old + ng.Grad(old) * u) * v
    stokes = viscosity * ng.InnerProduct(ng.Grad(u), ng.Grad(v)) - p * ng.div(v) - q * ng.div(u)
    before = old.vec.CreateVector()
    before.data = old.vec
    area = dx(bonus_intorder=4)
    solve(field, (stokes + convection) * area, (ng.Grad(old) * old) * v * area, definite=False)
    before.data -= old.vec  # the pressure is unbounded at a lid's ends, and would swamp the norm
    return before.Norm() / old.vec.Norm()
