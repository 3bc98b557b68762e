"""Install outside the checkout, as users do, and solve from another directory."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[2]
RUNS = ROOT / "tests" / "runs"
UV = [sys.executable, "-m", "uv"]


def run(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    run(
        *UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT
    )  # the wheel is built from the sdist
    return next(folder.glob("*.whl" if kind == "wheel" else "*.tar.gz"))


@pytest.fixture
def install(tmp_path):
    """The function gives the command, and an empty folder to run it in."""
    venv, work = tmp_path / "venv", tmp_path / "elsewhere"
    work.mkdir()

    def into_a_new_environment(kind, *options):
        run(*UV, "venv", "--python", sys.executable, venv, cwd=work)
        run(*UV, "pip", "install", "--python", venv, package(kind, tmp_path / "dist"), *options, cwd=work)
        return venv / "bin" / "pdebench", work

    yield into_a_new_environment
    shutil.rmtree(venv)  # about a gigabyte


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("wheel", marks=pytest.mark.install),
        pytest.param("sdist", marks=pytest.mark.long),
        pytest.param("git", marks=pytest.mark.long),
    ],
)
def test_an_installed_package_solves(install, kind):
    pdebench, work = install(kind)
    run(pdebench, "problem=flower", "tol=1e-5", "hydra.run.dir=flower", cwd=work)
    result = json.loads((work / "flower" / "result.json").read_text())
    assert result["relative_l2"] < 1e-4
    assert any((work / "flower" / "plots").iterdir()) and "could not be drawn" not in str(result["notes"])
    if kind == "wheel":
        # Every method is tried without the test environment's extras, through the stored runs.
        stored = shutil.copytree(RUNS / "format1", work / "stored")
        for file in [*stored.glob("*/checkpoint.npz"), *stored.glob("*/result.json")]:
            file.unlink()
        run(pdebench, "resume", stored, "plots=true", cwd=work)
        assert "No fault" in run(pdebench, "check", "potential", cwd=work)


@pytest.mark.install
def test_the_lowest_declared_versions_train(install):
    pdebench, work = install("wheel", "-r", ROOT / "pyproject.toml", "--resolution", "lowest-direct")
    frozen = json.loads(run(*UV, "pip", "list", "--python", pdebench.with_name("python"), "--format=json"))
    installed = {own["name"]: Version(own["version"]) for own in frozen}
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        name, lowest = re.match(r"(.+)>=([\d.]+)", line).groups()
        assert installed[name] == Version(lowest), name

    rod, walk = (f"problem={RUNS / 'problems' / name}.yaml" for name in ("rod", "walk"))
    jobs = {
        "lm": ([rod, "network=mlp", "network.width=8", "optimizer.steps=40"], 1e-6),
        "lbfgs": ([rod, "network=mlp", "network.width=8", "optimizer=lbfgs", "optimizer.steps=300"], 1e-3),
        "bsde": ([walk, "optimizer.steps=100", "sampler.paths=2000"], 1e-2),
    }
    jobs["warm"] = jobs["lm"]
    for name, (words, bound) in jobs.items():
        done = subprocess.run(
            [pdebench, *words, f"hydra.run.dir={name}"], cwd=work, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert all(line.startswith(("problem=", "iteration")) for line in done.stderr.splitlines()), (
            done.stderr
        )
        assert json.loads((work / name / "result.json").read_text())["relative_l2"] < bound


@pytest.mark.long
@pytest.mark.parametrize(
    "platform", ["aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_the_dependencies_have_wheels_for_the_readmes_other_platforms(platform):
    binary = ["--only-binary", ":all:", "--no-binary", "antlr4-python3-runtime"]  # that one is pure Python
    options = ["--python", sys.executable, "--python-platform", platform, *binary]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    assert "jaxlib==" in run(*UV, "pip", "compile", ROOT / "pyproject.toml", *options, env=environment)
