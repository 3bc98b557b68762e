"""Networks, optimizers and samplers from outside the package, and references for their errors."""

import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import optax
import pytest
from own_methods import fourier, stratified
from small_jobs import PROBLEMS, ROD, answer_in, result_in

import pdebench
from pdebench.cli.main import execute
from pdebench.runs import solving

DOCS = Path(__file__).parents[2] / "docs"
FOURIER = "network={_target_: own_methods.fourier}"
OPEN_ROD = {
    "coordinates": ["x"],
    "domain": {"shape": "box", "lower": [0], "upper": [1]},
    "equations": ["u_xx = u"],
    "boundary": [{"where": "all", "conditions": ["u = x"]}],
}


def saved_page(name, folder):
    """Writes the page's files, and gives its commands."""
    page = (DOCS / name).read_text()
    for path, text in re.findall(r"as `(mine/[\w/.]+)`[^`]*```\w+\n(.*?)```", page, re.DOTALL):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return [shlex.split(line) for line in re.findall(r"^pdebench (.*)", page, re.MULTILINE)]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.tables
def test_the_page_runs_as_written(spawn, tmp_path):
    for words in saved_page("own-methods.md", tmp_path):
        output = (process := spawn(*words)).communicate()
        assert process.returncode == 0, output
    rows = table(tmp_path / "race/summary.csv")
    assert [(row["network"], row["runs"]) for row in rows] == [("siren", "3 stopped"), ("msfn", "3 stopped")]
    assert all(
        float(row["reference's error"]) < 1e-8 < float(row["best"]) < float(row["worst"]) < 1e-2
        for row in rows
    )
    assert list(tmp_path.glob("race/comparison/*.png")) and (tmp_path / "pellet.vtu").exists()
    assert len(list(tmp_path.glob("race/.references/*/result.json"))) == 1

    script = re.findall(r"```python\n(.*?)```", (DOCS / "own-methods.md").read_text(), re.DOTALL)[-1]
    script += "assert again.solution.evaluate([0.5, 0.5]) == result.solution.evaluate([0.5, 0.5])"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "mine", check=True)


@pytest.mark.tables
def test_the_hydra_page_runs_as_written(spawn, tmp_path):
    study, tuning = (spawn(*words).communicate() for words in saved_page("hydra.md", tmp_path))
    sizes = [
        result_in(run.parent)["parameters"] for run in sorted(tmp_path.glob("widths/*units=*/result.json"))
    ]
    assert len(sizes) == 2 and sizes[0] > sizes[1], study
    errors = [result_in(run.parent)["relative_l2"] for run in tmp_path.glob("outputs/*/*/*/result.json")]
    assert len(errors) == 8 and f"best_value: {min(errors)}" in tuning[0], tuning


def test_an_outside_network_trains_by_lm_and_opens_only_when_trusted(command, tmp_path):
    words = [*ROD, FOURIER, "constraints=hard", "tol=1e-30"]
    assert command(*words, "optimizer.steps=40", "hydra.run.dir=whole").status == 0
    assert command(*words, "optimizer.steps=20", "hydra.run.dir=run").status == 0
    result = result_in(tmp_path / "whole")
    assert result["relative_l2"] < 1e-8 and (result["network"], result["model"]) == (
        "fourier",
        "own_methods.fourier",
    )

    (tmp_path / "points.csv").write_text("x\n0.5\n")
    for opening in (
        ["eval", "run", "points.csv"],
        ["export", "run", "u.vtu"],
        ["resume", "run"],
        ["resume", "."],
    ):
        done = command(*opening)
        assert done.status == 2 and "--trust" in done.err
    for function in (pdebench.load, pdebench.resume):
        with pytest.raises(pdebench.InputError, match="trust=True"):
            function(tmp_path / "run")
    assert command("summarize", ".").status == 0
    assert command("resume", "run", "--trust", "optimizer.steps=40").status == 0
    assert answer_in(tmp_path / "run") == answer_in(tmp_path / "whole")
    assert command("eval", "run", "points.csv", "--trust").status == 0


def test_objects_from_python_resume_when_they_are_given_again(tmp_path):
    def own():
        return {
            "optimizer": optax.adamw(1e-2),
            "sampler": stratified(),
            "network": lambda **keys: fourier(**keys),
        }

    rod, steps = PROBLEMS / "rod.yaml", {"optimizer.steps": 1000}
    whole = pdebench.solve(rod, steps, **own())
    pdebench.solve(rod, {"optimizer.steps": 500}, folder=tmp_path, plots=False, **own())
    with pytest.raises(pdebench.InputError, match="Pass it again"):
        pdebench.resume(tmp_path, steps, trust=True)
    assert pdebench.resume(tmp_path, steps, trust=True, **own()).relative_l2 == whole.relative_l2 < 0.05
    again = pdebench.load(tmp_path, trust=True, network=own()["network"])
    assert again.solution.evaluate([0.3]) == whole.solution.evaluate([0.3])


@pytest.mark.tables
def test_an_outside_network_for_each_region_meets_explicit_jumps():
    case = Path(__file__).parents[1] / "cases" / "two_materials"
    settings = {"network.per_region": True, "network.width": 12, "test.against": f"{case}.expected.csv"}
    result = pdebench.solve(f"{case}.yaml", settings, network=fourier, tol=1e-5)
    assert result.usable and result.relative_l2 < 1e-4


@pytest.mark.tables
def test_an_outside_optimizer_with_a_schedule_trains_a_bsde():
    schedule = {
        "_target_": "optax.cosine_decay_schedule",
        "init_value": 1e-2,
        "decay_steps": 100,
        "alpha": 1e-2,
    }
    settings = {"optimizer.steps": 100, "sampler.paths": 2000}
    own = pdebench.solve(
        PROBLEMS / "walk.yaml", settings, optimizer={"_target_": optax.adam, "learning_rate": schedule}
    )
    assert own.value == pytest.approx(pdebench.solve(PROBLEMS / "walk.yaml", settings).value, rel=1e-5)


def test_an_outside_sampler_places_the_points():
    result = pdebench.solve(OPEN_ROD, network="spectral", sampler=lambda rng, *shape: rng.random(shape) ** 3)
    assert result.usable and np.median(result.figures["points"]["interior"]) < 0.25


def spoilt(fault):
    return f"network={{_target_: own_methods.spoilt, fault: '{fault}'}}"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["network={_target_: nowhere.net}"], "cannot be imported: ModuleNotFoundError"),
        (["network={_target_: own_methods.furier}"], "cannot be imported"),
        (["network={_target_: math.pi}"], "not a function"),
        (["network={_target_: builtins.dict}"], "must return (parameters, apply)"),
        ([FOURIER, "network.widht=3"], "unexpected keyword argument 'widht'"),
        ([FOURIER, "activation=silu"], "would not reach"),
        ([FOURIER, "network.activation=relu"], "not differentiable to order 2"),
        ([spoilt("scalar")], "shape (1,), an entry for each unknown, but gives ()"),
        ([spoilt("wide")], "but gives (2,)"),
        ([spoilt("numpy")], "own_methods.py, line"),
        ([spoilt("kink")], "not differentiable to order 2"),
        ([spoilt("detached")], "not differentiable"),
        ([spoilt("rounded")], "not differentiable"),
        ([spoilt("nan")], "not finite"),
        (["optimizer={_target_: optax.adamw}"], "learning_rate"),
        (["optimizer={_target_: builtins.dict}"], "must return an optax transformation"),
        (["optimizer={_target_: optax.adamw, learning_rate: fast}"], "cannot take a step"),
        (["sampler={_target_: own_methods.stratified, stretch: 2}"], "unit cube"),
        (["problem=hjb", FOURIER], "cannot work with a problem of kind bsde"),
        (["+problem._target_=os.getcwd"], "unknown key '_target_'"),
        (["test.against=gone.csv"], "cannot read"),
    ],
)
def test_a_fault_gets_one_message_and_leaves_no_folder(command, tmp_path, words, message):
    done = command(*ROD, *words)
    assert done.status == 2 and message in done.err and done.err.count("\n") == 1, done.err
    assert not list(tmp_path.iterdir())


def test_the_default_solver_stands_in_for_a_closed_form():
    settings = {"network": "mlp", "network.width": 3, "optimizer.steps": 2, "optimizer.tangent": False}
    exact = pdebench.solve(OPEN_ROD | {"exact": {"u": "sinh(x)/sinh(1)"}}, settings)
    scored = pdebench.solve(OPEN_ROD, settings, test={"against": "auto"})
    assert scored.relative_l2 == pytest.approx(exact.relative_l2, rel=1e-6) and scored.relative_l2 > 1e-8
    assert (
        scored.report["reference"]["source"] == "auto"
        and scored.report["reference"]["estimated_error"] < 1e-12
    )
    assert "reference's own error" in pdebench.solve(OPEN_ROD, test={"against": "auto"}).report["notes"][0]


def test_a_reference_that_is_unreliable_scores_nothing():
    walls = [{"where": "all", "conditions": ["u = 0"]}]
    resonance = OPEN_ROD | {"equations": ["u_xx + pi^2*u = 0"], "boundary": walls}
    result = pdebench.solve(resonance, test={"against": "auto"})
    assert result.relative_l2 is None and "nothing is scored" in result.report["notes"][-1]


def test_a_shared_reference_is_computed_once(command, tmp_path, monkeypatch):
    (tmp_path / "rod.yaml").write_text(json.dumps(OPEN_ROD))
    solves, train = [], solving.train
    monkeypatch.setattr(
        solving, "train", lambda *arguments: solves.append(arguments[1].tol) or train(*arguments)
    )
    for seed in "01":
        command("problem=rod.yaml", "plots=false", "tol=1e-3", f"seed={seed}", f"hydra.run.dir={seed}")
        assert execute(["resume", seed, "test.against=auto"], references=tmp_path / "shared") == 0
    assert solves.count(None) == 1 and result_in(tmp_path / "1")["relative_l2"] < 1e-3


def test_a_table_scores_a_run_and_travels_with_it(command, tmp_path):
    (tmp_path / "rod.yaml").write_text(json.dumps(OPEN_ROD))
    rows = "".join(f"{x};{1.01 * np.sinh(x) / np.sinh(1)}\n" for x in (0.0, 0.3, 1.0))
    (tmp_path / "u.csv").write_text("Measured\n\nX;U\n" + rows.replace(".", ","))
    assert command("problem=rod.yaml", "plots=false", "test.against=u.csv", "hydra.run.dir=run").status == 0
    for text, message in [("x,u\n30,1\n", "outside the domain"), ("x,v\n0.3,1\n", "column of values")]:
        (tmp_path / "u.csv").write_text(text)
        assert message in command("problem=rod.yaml", "test.against=u.csv").err
    result = pdebench.resume(tmp_path / "run", tol=1e-9)
    assert (
        result.relative_l2 == pytest.approx(0.01 / 1.01) and result.report["reference"]["source"] == "u.csv"
    )


def test_a_table_need_not_share_the_constant_that_was_pinned(tmp_path):
    (tmp_path / "u.csv").write_text("x,u\n0,7\n0.5,7.25\n1,8\n")
    free = OPEN_ROD | {"equations": ["u_xx = 2"], "boundary": [{"where": "all", "conditions": ["u_x = 2*x"]}]}
    assert pdebench.solve(free, test={"against": tmp_path / "u.csv"}).relative_l2 < 1e-12


@pytest.mark.parametrize("choice", [{"network": "mlp"}, {"activation": "silu"}, {"network": "rbf"}])
def test_a_run_that_is_cut_short_never_gives_its_pilots_answer(choice):
    result = pdebench.solve("poisson", max_seconds=1e-3, **choice)
    assert (result.status, result.relative_l2, result.estimated_error) == ("unreliable", None, None)
