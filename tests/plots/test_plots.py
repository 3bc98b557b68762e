import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import pdebench
from pdebench.files import replacing
from pdebench.geometry.draws import fixed_draw
from pdebench.plots.check import plot_problem
from pdebench.plots.run import plot_run
from pdebench.plots.sweep import plot_sweep
from pdebench.problems.build import build_problem
from pdebench.problems.source import ProblemSource

pytestmark = pytest.mark.filterwarnings("error")
HISTORY = [{"iteration": i, "loss": 10.0**-i, "estimated_error": 0.1 if i % 2 else None} for i in range(5)]
LABEL = r"_cost $\frac{ in $ 100% 温度"


def problem_in(coordinates, unknowns="u", files=None, **keys):
    lower, upper = [-1] * len(coordinates), [1] * len(coordinates)
    document = {
        "coordinates": list(coordinates),
        "unknowns": list(unknowns),
        "domain": {"shape": "box", "lower": lower, "upper": upper},
        "equations": [f"lap({name}) = 0" for name in unknowns],
        "boundary": [{"where": "all", "conditions": [f"{name} = x" for name in unknowns]}],
    }
    return build_problem(ProblemSource(LABEL, document | keys, files or {}))


class Ramp:
    """Stands in for a solution: every unknown is slope * x."""

    def __init__(self, problem, slope=1.25):
        self.problem, self.slope = problem, slope

    def evaluate(self, points):
        values = np.where(self.problem.locate(points) >= 0, self.slope * points[:, 0], np.nan)
        return np.tile(values[:, None], len(self.problem.unknowns))

    def residual(self, points):
        return abs(self.evaluate(points)[:, 0])


@pytest.fixture
def figures(monkeypatch):
    """The figures saved, by file name."""
    saved, save, paths = {}, Figure.savefig, []

    def remember(figure, draft, **options):
        saved[paths[-1].stem] = figure
        save(figure, draft, **options)

    monkeypatch.setattr("pdebench.plots.canvas.replacing", lambda path: paths.append(path) or replacing(path))
    monkeypatch.setattr(Figure, "savefig", remember)
    return saved


def plot(folder, solution, history=HISTORY):
    points = {part.name: part.sample(50, fixed_draw).points for part in solution.problem.parts}
    return plot_run(folder, solution, history, {"points": points}, {"problem": LABEL, "relative_l2": 0.25})


APART = {"shape": "union", "of": [{"shape": "ball", "center": [0, 0, z], "radius": 1} for z in (-3, 3)]}


@pytest.mark.parametrize(
    ("coordinates", "keys", "further"),
    [
        ("x", {}, []),
        ("x", {"exact": {"u": "x"}}, []),
        ("x", {"time": [0, 1], "exact": {"u": "x"}}, ["snapshots"]),
        (
            "x",
            {
                "data": "d.csv",
                "infer": {"k": 1},
                "equations": ["u_xx = k"],
                "files": {"d.csv": b"x,u\n0,0\n.5,.5"},
            },
            ["data"],
        ),
        ("xy", {"unknowns": "uv", "time": [0, 1]}, ["snapshots", "vectors"]),
        ("xyz", {"domain": APART}, []),
        ("xyzab", {}, []),
    ],
)
def test_each_kind_of_problem_gets_the_plots_that_suit_it(tmp_path, figures, coordinates, keys, further):
    problem = problem_in(coordinates, **keys)
    paths = plot(tmp_path, Ramp(problem)) + plot_problem(problem, tmp_path / "geometry.png")
    assert [path.stem for path in paths] == ["convergence", "points", "solution", *further, "geometry"]
    assert all(imread(path).std() > 0.02 for path in paths)
    assert all(image.get_array().count() for image in figures["solution"].axes[0].images)


def test_the_error_map_is_the_middle_slice_of_computed_minus_exact(tmp_path, figures):
    plot(tmp_path, Ramp(problem_in("xyz", exact={"u": "x + z"})))
    page = figures["solution"]
    error = page.axes[2].images[0].get_array()
    assert page.texts[0].get_text() == f"{LABEL} (z = 0)"
    np.testing.assert_allclose(error, np.tile(np.linspace(-0.25, 0.25, 160), (160, 1)), atol=2e-3)


@pytest.mark.parametrize("slope", [0, np.nan, 1e300])
@pytest.mark.parametrize("coordinates", ["x", "xy"])
def test_a_solution_that_is_flat_or_has_blown_up_is_still_drawn(tmp_path, coordinates, slope):
    history = [{"iteration": 0, "loss": 0.0}, {"iteration": 1, "loss": np.inf}]
    assert all(path.exists() for path in plot(tmp_path, Ramp(problem_in(coordinates), slope), history))


def test_every_plot_of_an_unreliable_run_says_so(tmp_path, figures):
    problem = problem_in("x", equations=["u_xx + pi^2*u = pi^2*x"]).source.document
    assert pdebench.solve(problem, folder=tmp_path / "run").status == "unreliable"
    assert len(figures) > 2 and all(
        "UNRELIABLE" in {t.get_text() for t in own.texts} for own in figures.values()
    )


def test_normals_are_drawn_pointing_out(tmp_path, figures):
    problem = problem_in("xy", domain={"shape": "ball", "center": [0, 0], "radius": 1})
    plot_problem(problem, tmp_path / "geometry.png")
    arrows = figures["geometry"].axes[0].collections[0]
    np.testing.assert_allclose(np.c_[arrows.U, arrows.V], 0.12 * arrows.get_offsets())


def test_a_sweep_shows_means_over_seeds_beside_the_reference(tmp_path, figures):
    runs = [
        {
            "problem": "hjb",
            "label": f"{LABEL} lam={lam}",
            "settings": {"problem.define.lam": lam},
            "result": {"value": lam + seed, "reference": {"value": lam}, "relative_l2": seed / lam},
            "history": [row | {"value": lam + seed} for row in HISTORY],
        }
        for lam in (10, 1)
        for seed in (0, 2)
    ]
    failed = {"problem": "other", "label": "", "settings": {}, "result": {"relative_l2": None}, "history": []}
    paths = plot_sweep(tmp_path, [*runs, failed])
    assert [path.stem for path in paths] == ["loss", "errors", "value_history", "value"]
    assert len(figures["errors"].axes) == 2
    assert figures["value_history"].axes[0].lines[0].get_ydata().tolist() == [11] * 5
    computed, *_, reference = figures["value"].axes[0].lines
    assert computed.get_xydata().tolist() == [[1, 2], [10, 11]]
    assert sorted(reference.get_xydata().tolist()) == [[1, 1], [10, 10]]
    assert figures["loss"].axes[0].get_legend().get_texts()[0].get_text().startswith("_cost $")
