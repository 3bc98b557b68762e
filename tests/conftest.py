import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from cores import available_cores, keep_to_core
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """This runs before NumPy and JAX load."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        cores = available_cores()
        keep_to_core(cores[int(worker.removeprefix("gw")) % len(cores)])
    # Tests share what they compile, and leave the user's own cache alone.
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(config.rootpath / ".pytest_cache" / "jax")
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.02"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return min(len(available_cores()), 8)


@pytest.fixture
def x64():
    import jax

    with jax.enable_x64(True):
        yield


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `pdebench WORDS` in this process, in an empty folder. Gives `status`, `out` and `err`."""
    from pdebench.cli.main import execute

    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = execute([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        captured = capsys.readouterr()
        return SimpleNamespace(status=status, out=captured.out, err=captured.err)

    return run


@pytest.fixture
def spawn(tmp_path):
    """Start `pdebench WORDS` as a process in an empty folder. It does not outlive the test."""
    started = []

    def start(*words, **options):
        arguments = [sys.executable, "-m", "pdebench", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(arguments, cwd=tmp_path, text=True, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
