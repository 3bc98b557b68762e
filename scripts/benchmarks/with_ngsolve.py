"""The benchmark's problems by high-order finite elements, on all cores."""

import math

import ngsolve as ng
import numpy as np
from contest import (
    INTERFACES,
    POISSON,
    SEMI_AXES,
    VISCOSITY,
    Entry,
    core_count,
    is_inside,
    petal_radius,
    value_of,
)

AXES = (ng.x, ng.y, ng.z)
EXTRA = {"bonus_intorder": 4}


def gradient(field, dimension):
    return ng.CF(tuple(field.Diff(axis) for axis in AXES[:dimension]))


def laplacian(field, dimension):
    return sum(field.Diff(axis).Diff(axis) for axis in AXES[:dimension]).Compile()


def solve_in_place(field, coefficient, load):
    """-div(coefficient grad field) = load, keeping the field's Dirichlet values.

    Each element's inner unknowns are condensed. The rest are factored in 2-D, and left to BDDC in 3-D.
    """
    space = field.space
    trial, test = space.TnT()
    energy = coefficient * ng.grad(trial) * ng.grad(test) * ng.dx(bonus_intorder=2)
    form = ng.BilinearForm(energy, symmetric=True, condense=True)
    if space.mesh.dim == 3:
        bddc = ng.Preconditioner(form, "bddc", inverse="sparsecholesky")
        form.Assemble()
        inverse = ng.CGSolver(form.mat, bddc.mat, precision=1e-14, maxsteps=2000, printrates=False)
    else:
        inverse = form.Assemble().mat.Inverse(space.FreeDofs(coupling=True), inverse="sparsecholesky")
    right = ng.LinearForm(load(test)).Assemble().vec
    right.data += form.harmonic_extension_trans * right
    field.vec.data += inverse * (right - form.mat * field.vec).Evaluate()
    field.vec.data += form.harmonic_extension * field.vec
    field.vec.data += form.inner_solve * right


def values_at(field, points):
    """Locating a point in a curved element is inexact; a first-order step removes that from the error."""
    mesh = field.space.mesh
    found = mesh(*points.T)
    gap = points - ng.CF(AXES[: mesh.dim])(found)
    return field(found).ravel() + np.sum(ng.grad(field)(found) * gap, axis=1)


def poisson(order):
    mesh = ng.Mesh(ng.unit_square.GenerateMesh(maxh=0.5))
    exact = value_of(POISSON, ng, AXES)
    field = ng.GridFunction(ng.H1(mesh, order=order, dirichlet="left|right"))
    field.Set(exact, ng.BND, **EXTRA)
    source, flux = -laplacian(exact, 2), gradient(exact, 2) * ng.specialcf.normal(2)
    solve_in_place(field, 1, lambda v: source * v * ng.dx(**EXTRA) + flux * v * ng.ds("top|bottom", **EXTRA))
    return lambda points: values_at(field, points)


def flower_mesh(order, size, snap=False):
    """The CAD kernel takes the curve as a spline. `snap` then moves the edges onto the true curve."""
    from netgen import occ

    angles = np.arange(2000) * np.pi / 1000
    nodes = [occ.Pnt(node.real, node.imag, 0) for node in petal_radius(angles) * np.exp(1j * angles)]
    petals = occ.Face(occ.Wire([occ.SplineInterpolation(nodes, periodic=True, tol=1e-12)]))
    petals.edges.name, petals.edges.maxh = "interface", size
    disc = occ.Circle((0, 0), 1).Face()
    disc.edges.name = "wall"
    rest = disc - petals
    petals.faces.name, rest.faces.name = "inner", "outer"
    mesh = ng.Mesh(occ.OCCGeometry(occ.Glue([petals, rest]), dim=2).GenerateMesh(maxh=0.2))
    mesh.Curve(min(order, 5) if snap else order)
    if snap:
        place = ng.CF(AXES[:2])
        shift = ng.GridFunction(ng.VectorH1(mesh, order=order))
        stretch = petal_radius(ng.atan2(ng.y, ng.x), ng) / ng.Norm(place) - 1
        shift.Set(stretch * place, definedon=mesh.Boundaries("interface"), **EXTRA)
        mesh.SetDeformation(shift)
    return mesh


def ellipsoid_mesh(order, size, curvature=1.5):
    from netgen import csg

    cube = csg.OrthoBrick(csg.Pnt(-1, -1, -1), csg.Pnt(1, 1, 1)).bc("wall")
    inclusion = csg.Ellipsoid(csg.Pnt(0, 0, 0), *(csg.Vec(*axis) for axis in np.diag(SEMI_AXES))).bc(
        "interface"
    )
    solids = csg.CSGeometry()
    solids.Add((cube - inclusion).mat("outer"))
    solids.Add(inclusion.mat("inner"))
    mesh = ng.Mesh(solids.GenerateMesh(maxh=size, curvaturesafety=curvature))
    mesh.Curve(order)
    return mesh


def interface(problem, order, **meshing):
    """The solution is a continuous field plus, inside, a lift that holds the jump on the interface."""
    mesh = (flower_mesh if problem == "flower" else ellipsoid_mesh)(order, **meshing)
    *formulas, contrast = INTERFACES[problem]
    inner, outer = (value_of(formula, ng, AXES) for formula in formulas)
    space = ng.H1(mesh, order=order, dirichlet="wall")
    field, lift = ng.GridFunction(space), ng.GridFunction(space)
    field.Set(outer, definedon=mesh.Boundaries("wall"), **EXTRA)
    lift.Set(inner - outer, definedon=mesh.Boundaries("interface"), **EXTRA)

    normal = ng.specialcf.normal(mesh.dim)
    outward = ng.IfPos(normal * ng.CF(AXES[: mesh.dim]), normal, -normal)  # both shapes are star-shaped
    flux = (gradient(inner - contrast * outer, mesh.dim) * outward).Compile()
    source = mesh.MaterialCF(
        {"inner": -laplacian(inner, mesh.dim), "outer": -contrast * laplacian(outer, mesh.dim)}
    )

    def load(test):
        lifted = ng.grad(lift) * ng.grad(test) * ng.dx("inner", bonus_intorder=2)
        return source * test * ng.dx(**EXTRA) + flux * test * ng.ds("interface", **EXTRA) - lifted

    solve_in_place(field, mesh.MaterialCF({"inner": 1, "outer": contrast}), load)
    return lambda points: values_at(field, points) + is_inside(points) * values_at(lift, points)


def burgers(order, steps, cells=24, stages=6):
    """A mesh graded towards the shock at x = 0, which the neural solvers have to find for themselves.

    In time: Euler steps with implicit diffusion, extrapolated to the order `stages`.
    """
    from ngsolve.meshes import Make1DMesh

    mesh = Make1DMesh(cells, mapping=lambda s: np.sinh(5.5 * (2 * s - 1)) / np.sinh(5.5))
    space = ng.H1(mesh, order=order, dirichlet="left|right")
    trial, test = space.TnT()
    diffusion = VISCOSITY * ng.grad(trial) * ng.grad(test) * ng.dx
    slope = ng.BilinearForm(
        diffusion + trial * ng.grad(trial)[0] * test * ng.dx(bonus_intorder=order), nonassemble=True
    )
    counts = range(1, stages + 1)  # of the Euler steps that make one step
    weights = {n: math.prod(n / (n - other) for other in counts if other != n) for n in counts}
    forms = {n: ng.BilinearForm(n * steps * trial * test * ng.dx + diffusion).Assemble() for n in weights}
    inverses = {n: form.mat.Inverse(space.FreeDofs(), inverse="sparsecholesky") for n, form in forms.items()}

    field = ng.GridFunction(space)
    field.Set(-ng.sin(np.pi * ng.x), dual=True)
    values, work = field.vec.FV().NumPy(), field.vec.CreateVector()
    states = [values.copy()]
    for _ in range(steps):
        change = np.zeros_like(values)
        for count, weight in weights.items():
            values[:] = states[-1]
            for _ in range(count):
                slope.Apply(field.vec, work)
                field.vec.data -= inverses[count] * work
            change += weight * (values - states[-1])
        states.append(states[-1] + change)
    return lambda points: between_steps(field, states, *points.T)


def between_steps(field, states, x, t, width=10):
    """Lagrange interpolation through the nearest time steps."""
    place = t * (len(states) - 1)
    first = np.clip(place.astype(int) - width // 2 + 1, 0, len(states) - width)
    found, result = field.space.mesh(np.ascontiguousarray(x)), np.zeros_like(x)
    for step, state in enumerate(states):
        near = np.flatnonzero((first <= step) & (step < first + width))
        if near.size:
            field.vec.FV().NumPy()[:] = state
            nodes = first[near, None] + np.arange(width)
            others = nodes[nodes != step].reshape(-1, width - 1)
            weights = np.prod((place[near, None] - others) / (step - others), axis=1)
            result[near] += weights * field(found[near]).ravel()
    return result


if __name__ == "__main__":
    entry = Entry()
    if entry.problem == "burgers":  # too small to gain from threads
        entry.report(burgers(**entry.setting))
    else:
        ng.SetNumThreads(core_count())  # left alone, it starts one for each core of the host
        with ng.TaskManager():
            is_plain = entry.problem == "poisson"
            entry.report(poisson(**entry.setting) if is_plain else interface(entry.problem, **entry.setting))
