"""On patches that are chosen here: the order of convergence, and what coarse ones conserve."""

import numpy as np
import pytest

import pdebench
from pdebench.assembly.equations import Equations
from pdebench.assembly.formulation import Formulation
from pdebench.assembly.sites import Origin
from pdebench.collocation.solution import FieldSolution
from pdebench.patches.plane import PlaneTiler
from pdebench.patches.tiling import Refinement
from pdebench.problems.build import build_problem
from pdebench.solvers.hp.level import solve_level
from pdebench.solvers.hp.report import approximation
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.start import level_iterate

SKEW = {"shape": "polygon", "vertices": [[0, 0], [1, 0.2], [0.8, 1.2], [-0.2, 1]]}
BRACKET = {"shape": "polygon", "vertices": [[0, 0], [9, 3], [8.7, 3.9], [0.6, 1.2], [-1.1, 6.3], [-2, 6]]}
ELASTIC = {
    "strain": "(grad([u, v]) + transpose(grad([u, v])))/2",
    "stress": "2*strain + 3*trace(strain)*[[1, 0], [0, 1]]",
}


class Coarse:
    def __init__(self, document, degree, refine=lambda tiler, tiling: tiling):
        problem = build_problem(pdebench.load_problem({"coordinates": ["x", "y"]} | document))
        self.tiler, equations, zeros = (
            PlaneTiler(problem),
            Equations(problem),
            np.zeros(len(problem.unknowns)),
        )
        self.tiling, formulation = (
            refine(self.tiler, self.tiler.first([[], []])),
            Formulation(equations, self.tiler),
        )
        space, origin = (
            Space(formulation, self.tiling, np.full(len(self.tiling), degree)),
            Origin(zeros, zeros[:0], 0),
        )
        self.level = solve_level(space, level_iterate(space, zeros, zeros[:0]), zeros + 1, origin, True).level
        self.solution = FieldSolution(equations, approximation(formulation, self.level).fit)

    def error(self):
        squares = 0
        for rule in self.tiler.rules(self.tiling, np.arange(len(self.tiling)), 14):
            points = rule.points.reshape(-1, 2)
            gaps = self.solution.evaluate(points) - self.solution.problem.exact(points)
            squares += rule.weights.ravel() @ (gaps**2).sum(axis=1)
        return np.sqrt(squares)

    def boundary(self, formulas):
        """Points, normals, weights and the formulas' values, all round the domain."""
        seams = self.tiler.seams(self.tiling)
        rules = [own for _, own in self.tiler.seam_rules(seams, np.flatnonzero(seams.patches[:, 1] < 0), 20)]
        points, weights, normals = (np.concatenate([own[k][:, 2:] for own in rules]) for k in (1, 2, 3))
        points, normals = points.reshape(-1, 2), normals.reshape(-1, 2)
        return points, normals, weights.ravel(), self.solution.evaluate(points, formulas)


def halved(times):
    def refine(tiler, tiling):
        for _ in range(times):
            tiling, _ = tiler.refined(tiling, Refinement(np.zeros(len(tiling), int), 0 * tiling.centers))
        return tiling

    return refine


def graded(rings):
    def refine(tiler, tiling):
        return tiler.refined(tiling, Refinement(rings * tiling.is_tip, np.nan * tiling.centers))[0]

    return refine


def smooth(equation, conditions):
    boundary = [{"where": "all", "conditions": [f"{own} = manufactured" for own in conditions]}]
    exact = {"u": "sin(7*x + 1)*cos(5*y)"}
    return {"domain": SKEW, "equations": [f"{equation} = manufactured"], "boundary": boundary, "exact": exact}


@pytest.mark.parametrize(
    ("document", "degree"),
    [
        (smooth("-div((2 + x)*grad(u)) + u_y", ["u"]), 6),
        (smooth("-lap(u) + u", ["dn(u)"]), 8),
        (smooth("lap(lap(u))", ["u", "dn(u)"]), 9),
    ],
    ids=["values", "fluxes", "plate"],
)
def test_halving_the_patches_shows_the_order_of_their_degree_plus_one(document, degree):
    levels = [Coarse(document, degree, halved(times)) for times in (0, 1, 2)]
    sizes = [len(own.tiling) ** -0.5 for own in levels]
    order = np.polyfit(np.log(sizes), np.log([own.error() for own in levels]), 1)[0]
    assert degree + 0.2 < order < degree + 2.5


def test_rings_make_a_singular_corner_converge_exponentially():
    crack = {
        "domain": {"shape": "box", "lower": [-1, 0], "upper": [1, 1]},
        "equations": ["lap(u) = 0"],
        "boundary": [
            {"where": "y = 0 and x > 0", "conditions": ["dn(u) = 0"]},
            {"where": "rest", "conditions": ["u = manufactured"]},
        ],
        "exact": {"u": "(x^2 + y^2)^(1/4)*cos(atan2(y, x)/2)"},
    }
    steps = np.arange(4)
    logs = np.log([Coarse(crack, 6 + 3 * step, graded(2 + 2 * step)).error() for step in steps])
    line = np.polyfit(steps, logs, 1)
    assert line[0] < -np.log(5) and np.abs(np.polyval(line, steps) - logs).max() < 0.7


@pytest.mark.parametrize("rings", [0, 2])
def test_coarse_patches_conserve_heat(rings):
    inlay = {"shape": "polygon", "vertices": [[1, -1], [5, 0], [4, 4], [2, 3]]}
    document = {
        "domain": BRACKET,
        "regions": {"metal": {"where": inlay, "define": {"k": 1e4}}, "foam": {"define": {"k": 1}}},
        "equations": ["-div(k*grad(u)) = 2"],
        "interfaces": [{"conditions": ["jump(u) = 0", "jump(k*dn(u)) = 0"]}],
        "boundary": [
            {"where": "y > 5.9", "conditions": ["u = 0"]},
            {"where": "rest", "conditions": ["dn(u) = 0"]},
        ],
    }
    coarse = Coarse(document, 7, graded(rings))
    _, normals, weights, flux = coarse.boundary(["-k*u_x", "-k*u_y"])
    assert coarse.level.indicators.total() > 1e-4
    assert weights @ (flux * normals).sum(axis=1) == pytest.approx(2 * 14.1, rel=1e-6)


@pytest.mark.parametrize("rings", [0, 2])
def test_coarse_patches_conserve_force_and_moment(rings):
    document = {
        "unknowns": ["u", "v"],
        "define": ELASTIC,
        "domain": BRACKET,
        "equations": ["div(stress) = 0"],
        "boundary": [
            {"where": "x - 3*y = -20", "conditions": ["u = 0", "v = 0"]},
            {"where": "3*x + y = 30", "conditions": ["stress*normal = [1, -2]"]},
            {"where": "rest", "conditions": ["stress*normal = 0"]},
        ],
    }
    coarse = Coarse(document, 8, graded(rings))
    points, normals, weights, stress = coarse.boundary([f"stress[{i}, {j}]" for i in (0, 1) for j in (0, 1)])
    forces = weights[:, None] * (stress.reshape(-1, 2, 2) @ normals[..., None])[..., 0]
    is_clamp, load = np.abs(points @ [1, -3] + 20) < 1e-9, np.sqrt(0.9) * np.array([1, -2])
    moments = points[:, 0] * forces[:, 1] - points[:, 1] * forces[:, 0]
    assert coarse.level.indicators.total() > 1e-4
    np.testing.assert_allclose(forces[is_clamp].sum(axis=0), -load, rtol=1e-6)
    assert moments[is_clamp].sum() == pytest.approx(3.45 * load[0] - 8.85 * load[1], rel=1e-6)
