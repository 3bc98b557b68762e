"""The turned parts of tests/cases, each solved in its own frame (s, n) at a given polynomial order.

The mesh gets finer with the order, so that two orders share neither elements nor corner layers.
"""

from pathlib import Path

import forms
import ngsolve as ng
import numpy as np
from meshes import bisected, circle, glued, graded, polygon, rectangle
from netgen import occ
from ngsolve import ds, dx, grad

CASES = Path(__file__).resolve().parents[2] / "tests" / "cases"


def floating_conductor(order: int) -> ng.GridFunction:
    corners = [(0.12, 0.07), (0.28, 0.07), (0.28, 0.1), (0.15, 0.1), (0.15, 0.19), (0.12, 0.19)]
    angle_iron = polygon(corners, "iron")
    shape = glued(steel=angle_iron, brine=rectangle((0, 0), (0.4, 0.25)) - angle_iron)
    mesh = graded(shape, 0.2 / order, order, layers=order + 3)
    conductivity = {"steel": 4e6, "brine": 4}
    # Rounding errors act as a current of 1e6 times the steel's potential, so measure from that potential.
    level = forms.conduction(mesh, order, conductivity, {"left": 12, "right": 0})(mesh(0.135, 0.085))
    field = forms.conduction(mesh, order, conductivity, {"left": 12 - level, "right": -level})
    field.vec.FV().NumPy()[: mesh.nv] += level  # the vertex functions sum to 1
    return field


def edge_crack(order: int) -> ng.GridFunction:
    corners = [(0, 0), (49.995, 0), (56, 22), (50.005, 0), (100, 0), (100, 50), (0, 50)]
    shape = polygon(corners, ["free"] * 4 + ["pulled", "free", "held"])
    mesh = graded(shape, 40 / order, order, layers=order + 7)
    field = ng.GridFunction(ng.VectorH1(mesh, order=order, dirichlet="held"))
    u, v = field.space.TnT()
    modulus, poisson = 210e3, 0.3
    energy = (1 - poisson) * ng.InnerProduct(forms.strain(u), forms.strain(v)) + poisson * ng.div(u) * ng.div(
        v
    )
    forms.solve(field, modulus / (1 - poisson**2) * energy * dx(bonus_intorder=4), 50 * v[0] * ds("pulled"))
    return field


def close_fibres(order: int) -> ng.GridFunction:
    first, second = (circle((s, 1), 5, "fibre", 2 / order) for s in (-6.0025, 4.0025))
    # A circle's one vertex is at its right, so the second is turned to bring its vertex to the gap.
    second = second.Rotate(occ.Axis((4.0025, 1, 0), occ.Z), 180)
    fibres = first + second
    fibres.vertices.maxh = 0.05 / order
    shape = glued(fibre=fibres, resin=rectangle((-16, -10), (16, 10)) - fibres)
    mesh = graded(shape, 12 / order, order, layers=0)
    return forms.conduction(mesh, order, {"fibre": 200, "resin": 0.2}, {"left": 80, "right": 20})


def coated_pipe(order: int) -> ng.GridFunction:
    bore, pipe, coat = (
        circle((0, 0), r, f"r{i}", 0.01 / order) for i, r in enumerate((0.045, 0.05, 0.05025))
    )
    shape = glued(
        steel=pipe - bore, epoxy=coat - pipe, concrete=rectangle((-0.15, -0.12), (0.2, 0.08)) - coat
    )
    mesh = graded(shape, 0.15 / order, order, layers=4)
    conductivity = {"steel": 50, "epoxy": 0.2, "concrete": 1.4}
    return forms.conduction(mesh, order, conductivity, {"bottom": 10}, {"r0": (1500, 70), "top": (12, 20)})


def rubber_mount(order: int) -> ng.GridFunction:
    """With the pressure as an unknown: the same solution as the displacement form, but no locking."""
    block = rectangle((0, 0), (60, 30))
    block.vertices.maxh = 0.1 / order
    mesh = graded(block - circle((26, 14), 6, "bore", 8 / order), 25 / order, order, layers=order + 1)
    field = ng.GridFunction(
        ng.VectorH1(mesh, order=order, dirichlet="bottom|top") * ng.H1(mesh, order=order - 1)
    )
    field.components[0].Set(ng.CF((0.5, -0.3)), definedon=mesh.Boundaries("top"))
    (u, p), (v, q) = field.space.TnT()
    poisson = 0.4999
    lame = 2 * poisson / (1 - 2 * poisson)  # in units of the shear modulus, which drops out
    shear = 2 * ng.InnerProduct(forms.strain(u), forms.strain(v))
    left = (shear - p * ng.div(v) - q * ng.div(u) - p * q / lame) * dx(bonus_intorder=4)
    forms.solve(field, left, ng.Parameter(0) * q * dx, definite=False)
    return field.components[0]


def floor_slab(order: int) -> ng.GridFunction:
    corners = [(0, 0), (8, 0), (8, 3.5), (4.5, 3.5), (4.5, 6), (0, 6)]
    rounds = [(corner, 2 * order + 10 if corner == (4.5, 3.5) else order // 2) for corner in corners]
    rigidity = 30e9 * 0.2**3 / (12 * (1 - 0.2**2))
    return forms.clamped_plate(bisected(polygon(corners, "wall"), 4 / order, rounds), order, 7.5e3 / rigidity)


def seepage_plume(order: int) -> ng.GridFunction:
    bed = rectangle((-3, -2), (7, 2))
    bed.edges.Max(occ.X).hpref = 1
    bed.edges.Max(occ.X).maxh = 0.8 / order
    mesh = graded(bed - circle((0, 0), 0.5, "pipe", 0.2 / order), 1.5 / order, order, layers=5)
    s, n = ng.x, ng.y
    potential = 1e-4 * s * (1 + 0.5**2 / (s * s + n * n))
    velocity = ng.CF((potential.Diff(s), potential.Diff(n)))
    fixed = {"pipe": 40, "left": 10, "right": 10, "top": 10, "bottom": 10}
    return forms.conduction(mesh, order, {".*": 1e-6}, fixed, velocity=velocity)


def fast_cavity(order: int) -> ng.GridFunction:
    square = rectangle((0, 0), (1, 1))
    square.edges.maxh = 0.25 / order
    rounds = [((0, 1), order + 6), ((1, 1), order + 6), ((0, 0), 2), ((1, 0), 2)]
    mesh = bisected(square, 0.45 / order, rounds)
    corners = [v.nr for v in mesh.vertices if v.point[1] > 1 - 1e-12 and abs(v.point[0] - 0.5) > 0.5 - 1e-12]
    middle = min(mesh.vertices, key=lambda v: np.hypot(v.point[0] - 0.5, v.point[1] - 0.5)).nr
    velocity = None
    for degree, reynolds_numbers in ((3, (100, 400, 700, 1000)), (order, (1000,))):
        velocities = ng.VectorH1(mesh, order=degree, dirichlet=".*")
        field = ng.GridFunction(velocities * ng.H1(mesh, order=degree - 1))
        for free in (field.space.FreeDofs(), field.space.FreeDofs(True)):
            free.Clear(velocities.ndof + middle)  # fixes the pressure's constant
        if velocity is None:
            field.components[0].Set(ng.CF((1, 0)), definedon=mesh.Boundaries("top"))
            # The lid's ends stand still, or fluid would leak through the side walls.
            field.components[0].vec.FV().NumPy()[corners] = 0
        else:
            field.components[0].Set(velocity)
        for reynolds in reynolds_numbers:
            forms.newton(lambda f=field, r=reynolds: forms.navier_stokes_step(f, 1 / r), 1e-6)
        velocity = field.components[0]
    return velocity


def glowing_rod(order: int) -> ng.GridFunction:
    """The outline is a Cassini oval, as a spline whose knots get closer with the order."""
    a, b = 0.02, 0.022
    theta = np.linspace(0, 2 * np.pi, 200 * order, endpoint=False)
    radius = np.sqrt(a**2 * np.cos(2 * theta) + np.sqrt(b**4 - a**4 * np.sin(2 * theta) ** 2))
    knots = [occ.Pnt(r * np.cos(angle), r * np.sin(angle), 0) for r, angle in zip(radius, theta, strict=True)]
    face = occ.Face(occ.Wire([occ.SplineInterpolation(knots, periodic=True, tol=1e-12)]))
    field = ng.GridFunction(ng.H1(graded(face, 0.015 / order, order, layers=0), order=order))
    field.Set(1200)
    u, v = field.space.TnT()
    area, rim = dx(bonus_intorder=6), ds(bonus_intorder=6)
    k = 5.5 + 34.5 * ng.exp(-0.0033 * (field - 273.15))
    k_slope = -0.0033 * (k - 5.5)
    loss = 0.8 * 5.670374419e-8 * (field**4 - 300**4) + 15 * (field - 300)
    loss_slope = 4 * 0.8 * 5.670374419e-8 * field**3 + 15
    left = (k * grad(u) + k_slope * u * grad(field)) * grad(v) * area + loss_slope * u * v * rim
    right = (1.2e7 * v + k_slope * field * grad(field) * grad(v)) * area + (
        loss_slope * field - loss
    ) * v * rim
    forms.newton(lambda: forms.solve(field, left, right, definite=False), 1e-9)
    return field


def splined_shaft(order: int) -> ng.GridFunction:
    corners = np.loadtxt(CASES / "splined_shaft.outline.csv", delimiter=",", skiprows=1).tolist()
    mesh = graded(polygon(corners, "rim"), 16 / order, order, layers=order + 1)
    return forms.conduction(mesh, order, {".*": 1}, {"rim": 0}, source=2 * 80e3 * 5e-5)
