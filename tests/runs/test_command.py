import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from small_jobs import PROBLEMS, ROD, answer_in, result_in

from pdebench.configuration.catalog import GROUPS
from pdebench.configuration.compose import compose
from pdebench.runs.folder import RunFolder
from pdebench.runs.locks import FolderTaken


def test_a_run_fills_a_dated_folder_and_the_seed_fixes_it(command, tmp_path):
    done = command(*ROD, "plots=true")
    (folder,) = tmp_path.glob("outputs/????-??-??/??-??-??-??????")
    result = result_in(folder)
    assert (done.status, result["format"], result["status"]) == (0, 3, "converged")
    assert result["relative_l2"] < 1e-5 and result["estimated_error"] <= 1e-6
    assert result["seconds"]["total"] >= result["seconds"]["compile"] + result["seconds"]["solve"] > 0
    assert {"device", "versions", "seed", "iterations"} < set(result)
    assert len(list(folder.glob("plots/*.png"))) >= 2 and "could not be drawn" not in done.out
    assert folder.name in done.out and "iteration" in done.err and "\x1b" not in done.err

    command(*ROD, "hydra.run.dir=seed-${seed}")
    command(*ROD, "hydra.run.dir=seed-${seed}", "seed=1")
    assert answer_in(folder) == answer_in(tmp_path / "seed-0")
    assert answer_in(folder)[2] != answer_in(tmp_path / "seed-1")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sed=1"], "unknown key 'sed'. Did you mean 'seed'?"),
        (["network=mlp", "network.widht=3"], "Did you mean 'width'?"),
        (["problem=flowr"], "Did you mean 'flower'?"),
        (["problem=./gone.yaml"], "cannot read 'gone.yaml'"),
        (["problem=hjb", "problem.define.lamb=2"], "Did you mean 'lam'?"),
        (["tol=-1"], "tol: input should be greater than 0"),
        (["seed=0,1"], "Add -m"),
        (["network=rbf", "optimizer=lm"], "optimizer=lm cannot work with network=rbf. Choose from: lstsq."),
        (["problem=hjb", "optimizer=lm"], "cannot work with a problem of kind bsde"),
        (["problem=hjb", "constraints=hard"], "has no boundary"),
        ([*ROD, "experiment=paper"], "has no settings for"),
        ([*ROD, "activation=relu"], "relu"),
        ([*ROD, "problem.equations.0=u_xx = c"], "'c'"),
        ([*ROD, "network=mlp", "network.width=1000", "sampler.interior=10000000"], "memory"),
        (["hydra.run.dri=x"], "hydra.run.dri"),
        (["sumarize"], "Did you mean 'summarize'?"),
        (["resume", "."], "not a run's folder"),
        (["summarize", "."], "no runs below"),
        (["-m", "seed=0,1", "sed=1"], "unknown key 'sed'"),
        (["-m", "seed=range(0,100000000)"], "at most 10,000 jobs"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_folder(command, tmp_path, words, message):
    done = command(*words)
    assert done.status == 2 and message in done.err and done.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("word", ["--help", "list", "sed=1", "+problem.equation=1"])
def test_quick_answers_load_nothing_heavy(word):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pdebench", word], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == (2 if "=" in word else 0)
    assert "pdebench.cli.main" in loaded and not loaded & {"jax", "matplotlib", "scipy", "numpy"}


def test_jax_is_loaded_only_for_a_network_which_then_trains_in_double_precision():
    script = f"""
import sys, pdebench
assert pdebench.solve({str(PROBLEMS / "rod.yaml")!r}).usable and "jax" not in sys.modules
trained = pdebench.solve({str(PROBLEMS / "rod.yaml")!r}, network="mlp", tol=1e-10)
assert trained.relative_l2 < 1e-9 and trained.report["seconds"]["compile"] > 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_list_describes_every_choice(command):
    lines = command("list").out.splitlines()
    assert [line for line in lines if line[:1].strip()] == list(GROUPS)
    assert all(len(line.split()) > 2 for line in lines if line.startswith(" "))


def test_check_echoes_and_draws(command, tmp_path):
    done = command("check", PROBLEMS / "plate.yaml", "hydra.run.dir=look")
    assert done.status == 0 and "lap(u) = 0" in done.out
    assert [path.name for path in (tmp_path / "look").glob("[!.]*")] == ["geometry.png"]
    assert command("check", PROBLEMS / "walk.yaml").status == 0
    assert command("check", PROBLEMS / "rod.yaml", "~problem.boundary", "plots=false").status == 2


def test_bash_completes_choices_and_files_for_us_and_for_other_programs(tmp_path):
    (tmp_path / "plate.yaml").touch()
    lines = [
        "pdebench problem=flo\t",
        "pdebench -m problem=circle,flo\t",
        "pdebench problem=./pl\t",
        "dd if=./pl\t",
    ]
    keys = 'eval "$(pdebench -sc install=bash)"\n' + "".join(f"{line}\x01echo >>typed \n" for line in lines)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
    }
    shell = {"cwd": tmp_path, "env": environment, "capture_output": True, "start_new_session": True}
    subprocess.run(["bash", "--norc", "-i"], input=keys.encode(), check=True, **shell)
    assert (tmp_path / "typed").read_text().splitlines() == [
        "pdebench problem=flower",
        "pdebench -m problem=circle,flower",
        "pdebench problem=./plate.yaml",
        "dd if=./plate.yaml",
    ]


@pytest.mark.parametrize("name", ["007", "José's runs (2), a=b"])
def test_a_folder_has_the_name_that_was_typed(command, tmp_path, name):
    assert command(*ROD, f"hydra.run.dir={name}").status == 0
    assert (tmp_path / name / "result.json").exists()


def test_a_named_folder_may_hold_other_files_but_no_other_run(command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert command(*ROD, "hydra.run.dir=.").status == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = command(*ROD, "seed=1", "hydra.run.dir=.")
    assert done.status == 2 and "never overwrites" in done.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("exists", [False, True])
def test_of_runs_that_claim_a_folder_at_once_one_gets_it(tmp_path, exists):
    folder, jobs = RunFolder(tmp_path / "run"), [compose({"seed": seed}) for seed in range(8)]
    if exists:
        folder.path.mkdir()
    with ThreadPoolExecutor(len(jobs)) as pool:
        claims = [pool.submit(folder.create, job) for job in jobs]
    (winner,) = [
        job for job, claim in zip(jobs, claims, strict=True) if not isinstance(claim.exception(), FolderTaken)
    ]
    assert folder.read_job() == winner and list(tmp_path.iterdir()) == [folder.path]


def test_a_run_that_loses_its_instant_takes_the_next(command, tmp_path, monkeypatch):
    create, lost = RunFolder.create, []

    def lose_once(folder, job):
        if not lost:
            lost.append(folder)
            create(folder, compose({}))
        create(folder, job)

    monkeypatch.setattr(RunFolder, "create", lose_once)
    assert command(*ROD).status == 0
    assert len(list(tmp_path.rglob("config.yaml"))) == 2 and not lost[0].result.exists()


def test_a_run_that_meets_nan_fails(command, tmp_path):
    words = ["network=mlp", "optimizer=sgd", "optimizer.rate=1e30", "optimizer.steps=200"]
    done = command(*ROD, *words, "hydra.run.dir=run")
    assert done.status == 1 and result_in(tmp_path / "run")["status"] == "failed"
    assert "NaN" not in (tmp_path / "run/result.json").read_text()
