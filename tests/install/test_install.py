"""Install outside the checkout, as users do, and solve from another directory."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UV = [sys.executable, "-m", "uv"]


def run(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def interpreter(version):
    """A path, or else the version itself, for uv to find or fetch."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for candidate in [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]:
        # pyenv's shims are on PATH even for versions that are not switched on.
        if candidate and subprocess.run([candidate, "-c", ""], capture_output=True).returncode == 0:
            return candidate
    return version


def package(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    run(
        *UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT
    )  # the wheel is built from the sdist
    return next(folder.glob("*.whl" if kind == "wheel" else "*.tar.gz"))


@pytest.mark.parametrize("version", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("wheel", marks=pytest.mark.install),
        pytest.param("sdist", marks=pytest.mark.long),
        pytest.param("git", marks=pytest.mark.long),
    ],
)
def test_an_installed_package_solves(kind, version, tmp_path):
    venv, work = tmp_path / "venv", tmp_path / "elsewhere"
    work.mkdir()
    run(*UV, "venv", "--python", interpreter(version), venv, cwd=work)
    run(*UV, "pip", "install", "--python", venv, package(kind, tmp_path / "dist"), cwd=work)
    pdebench = venv / "bin" / "pdebench"

    run(pdebench, "problem=flower", "tol=1e-5", "hydra.run.dir=flower", cwd=work)
    result = json.loads((work / "flower" / "result.json").read_text())
    assert result["relative_l2"] < 1e-4
    assert result["versions"]["python"].startswith(version)
    assert any((work / "flower" / "plots").iterdir()) and "could not be drawn" not in str(result["notes"])
    if kind == "wheel":
        # Each Python gets its own JAX, so every method is tried on both, through the stored runs.
        stored = shutil.copytree(ROOT / "tests" / "runs" / "format1", work / "stored")
        for checkpoint in stored.glob("*/checkpoint.npz"):
            checkpoint.unlink()
        run(pdebench, "resume", stored, "plots=true", cwd=work)
        assert "No fault" in run(pdebench, "check", "potential", cwd=work)
    shutil.rmtree(venv)  # about a gigabyte
