"""Hydra's ordinary habits."""

import os

import hydra
import pytest
from small_jobs import PROBLEMS, ROD, result_in

import pdebench
from pdebench.yaml_text import parse_yaml

GLOBAL = "# @package _global_\n"


@pytest.fixture
def mine(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = tmp_path / "mine" / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    return write


@pytest.fixture
def composed(command):
    def job(*words):
        done = command(*words, "--cfg", "job")
        assert done.status == 0, done.err
        return parse_yaml(done.out)

    return job


def test_settings_refer_to_each_other_to_the_problem_and_to_hydra(composed, mine):
    mine(network__big="defaults: [mlp]\ndepth: ${seed}")
    mine(problem__own=(PROBLEMS / "rod.yaml").read_text())
    words = [
        "-cd",
        "mine",
        "problem=own",
        "seed=2",
        "problem.define.k=${seed}",
        "network=big",
        "network.width=${problem.define.k}",
    ]
    job = composed(*words, "hydra.job.name=7", "test.points=${hydra:job.name}")
    assert (job["network"]["width"], job["network"]["depth"], job["problem"]["define"]["k"]) == (2, 2, 2)
    assert job["test"]["points"] == 7


def test_an_experiment_changes_the_problem_and_builds_on_the_papers(composed, mine):
    mine(
        experiment__e=GLOBAL
        + "defaults: [paper, override /problem: hjb, _self_]\n"
        + "problem: {define: {lam: 3}}\noptimizer: {steps: 5}"
    )
    job = composed("--config-dir", "mine", "experiment=e")
    assert (job["problem"]["define"], job["network"]["name"]) == ({"lam": 3}, "per_step")
    assert (job["optimizer"]["steps"], job["optimizer"]["rate"]) == (5, 1e-2)
    assert composed("-cd", "mine", "experiment=e", "problem.define.lam=4")["problem"]["define"] == {"lam": 4}


@pytest.mark.parametrize("name", ["config", "study"])
def test_a_primary_config_of_ones_own(composed, command, mine, name):
    rod = PROBLEMS / "rod.yaml"
    mine(**{name: f"defaults: [pdebench, override problem: '{rod}', override network: rbf, _self_]\nseed: 3"})
    job = composed("--config-path", "mine", "--config-name", name)
    assert (job["seed"], job["optimizer"]["name"], job["problem"]["coordinates"]) == (3, "lstsq", ["x"])
    mine(**{name: "seed: 3"})
    assert "defaults: [pdebench" in command("-cd", "mine", "-cn", name).err


def test_a_users_file_wins_over_a_built_in_one_or_is_refused(composed, command, mine, tmp_path):
    mine(network__mlp="_target_: own_methods.fourier", network__other="defaults: [resnet]")
    assert composed("-cd", "mine", "network=mlp")["network"]["_target_"] == "own_methods.fourier"
    assert "own_methods.fourier" in command("list", "network", "-cd", "mine").out
    path = f"hydra.searchpath=[file://{tmp_path}/mine]"
    assert composed(path, "network=other")["network"]["name"] == "resnet"
    assert "name of a built-in" in command(path, "network=mlp").err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("toll: 1", "Did you mean 'tol'"),
        ("tol: ${nothing}", "nothing"),
        ("weights: {a: '???'}", "weights.a"),
        ("tol: [", "e.yaml"),
    ],
)
def test_a_fault_in_an_experiment_gets_one_message(command, mine, text, message):
    mine(experiment__e=GLOBAL + text)
    done = command("-cd", "mine", "experiment=e")
    assert done.status == 2 and message in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize(
    "flags", [["--info"], ["--cfg", "all", "--resolve", "-p", "network"], ["--hydra-help"]]
)
def test_hydra_answers_its_own_flags(spawn, flags):
    out, err = (process := spawn("network=msfn", *flags)).communicate()
    assert process.returncode == 0 and ("scales" in out or "Hydra" in out), err


def test_a_problem_file_stays_data_in_a_config_folder(command, composed, mine, monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    rod = parse_yaml((PROBLEMS / "rod.yaml").read_text())
    mine(problem__a=str(rod | {"description": "${oc.env:SECRET}"}))
    assert composed("-cd", "mine", "problem=a")["problem"]["description"] == "${oc.env:SECRET}"
    assert (
        "hidden" not in command("-cd", "mine", "problem=a", "--cfg", "all", "-p", "problem", "--resolve").out
    )
    callback = {"hydra": {"callbacks": {"c": {"_target_": "pathlib.Path.cwd"}}}, "defaults": ["/network/mlp"]}
    mine(problem__a=GLOBAL + str(rod | callback))
    assert "unknown key 'hydra'" in command("-cd", "mine", "problem=a").err


def test_a_shape_is_replaced_before_a_later_word_changes_it(composed):
    job = composed(
        "problem=poisson",
        "problem.domain={shape: ball, center: [0, 0], radius: 2}",
        "problem.domain.radius=3",
    )
    assert job["problem"]["domain"] == {"shape": "ball", "center": [0, 0], "radius": 3}


def test_the_jobs_settings_apply(command, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    (tmp_path / "rod.yaml").write_text((PROBLEMS / "rod.yaml").read_text())
    words = ["hydra.job.chdir=true", "+hydra.job.env_set.NOTE=a", "hydra.output_subdir=.hydra"]
    folder = "hydra.run.dir=${hydra.job.name}/${problem.name}-${hydra:runtime.choices.network}"
    assert command("problem=rod.yaml", "network=spectral", "plots=false", *words, folder).status == 0
    run = tmp_path / "pdebench" / "rod-spectral"
    assert result_in(run)["status"] == "converged" and (run / ".hydra/overrides.yaml").exists()
    assert os.environ["NOTE"] == "a"


def test_a_study_file_sweeps_with_its_own_launcher(spawn, mine, tmp_path):
    mine(
        hydra__launcher__pair="defaults: [joblib]\nn_jobs: 2",
        experiment__e=GLOBAL
        + "defaults: [override /hydra/launcher: pair]\n"
        + "hydra: {mode: MULTIRUN, sweeper: {params: {problem.define.k: '1,2'}},"
        + " sweep: {dir: s, subdir: 'k${problem.define.k}'}}",
    )
    process = spawn("-cd", "mine", *ROD, "experiment=e", "problem.description=sin(a)")
    output = process.communicate()
    assert process.returncode == 0, output
    for k in (1, 2):
        assert result_in(tmp_path / "s" / f"k{k}")["overrides"]["problem.define.k"] == k


def test_a_callers_own_hydra_application_is_left_alone(mine, tmp_path):
    mine(app="defaults: [problem: a]", problem__a="size: 1")
    with hydra.initialize_config_dir(str(tmp_path / "mine"), version_base="1.3"):
        assert pdebench.solve(PROBLEMS / "rod.yaml").usable
        assert hydra.compose("app") == {"problem": {"size": 1}}
