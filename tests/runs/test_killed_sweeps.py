import os
import random
import shutil
import signal
import time
from contextlib import suppress

import pytest
from small_jobs import PROBLEMS, ROD, answer_in, result_in, small_job, wait_for

from pdebench.cli.plan import PLAN, Planned
from pdebench.runs.folder import RunFolder


class Killed(BaseException):
    """Nothing in the package catches it."""


@pytest.fixture
def cut_short(command, monkeypatch, tmp_path):
    """Start a sweep that is killed once it has written so many of its jobs."""

    def start(written, *words):
        write, count = Planned.write, iter(range(written))

        def write_or_die(self):
            if next(count, None) is None:
                raise Killed
            write(self)

        shutil.copy(PROBLEMS / "rod.yaml", tmp_path)
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Planned, "write", write_or_die)
            command("-m", *ROD, "problem=rod.yaml", "seed=0,1,2", "hydra.sweep.dir=sweep", *words)
        return tmp_path / "sweep"

    return start


@pytest.mark.parametrize("written", [0, 2])
def test_a_sweep_that_was_killed_while_it_made_its_folders_resumes_whole(
    command, cut_short, monkeypatch, written
):
    sweep = cut_short(written)
    assert "pdebench resume sweep" in command("-m", *ROD, "hydra.sweep.dir=sweep").err
    monkeypatch.chdir(sweep)
    done = command("resume", ".")
    assert done.status == 0 and "3 converged" in done.out and not (sweep / PLAN).exists()
    assert [result_in(sweep / job)["seed"] for job in "012"] == [0, 1, 2]


def test_a_plan_is_not_completed_from_files_that_have_changed(command, cut_short, tmp_path):
    sweep = cut_short(1)
    (tmp_path / "rod.yaml").write_text((PROBLEMS / "rod.yaml").read_text() + "initial:\n")
    assert "have changed" in command("resume", sweep).err and not (sweep / "1").exists()


def test_a_plan_that_could_read_the_environment_needs_trust(command, cut_short):
    sweep = cut_short(0, "checkpoint_seconds=${seed}")
    assert "--trust" in command("resume", sweep).err
    assert command("resume", sweep, "--trust").status == 0


def test_a_job_that_outlives_its_sweep_is_awaited_and_not_called_failed(spawn, command, tmp_path):
    words = [*small_job("adam"), "optimizer.steps=1000000000", "checkpoint_seconds=0"]
    sweep, job = spawn("-m", *words, "hydra.sweep.dir=.", start_new_session=True), RunFolder(tmp_path / "0")
    try:
        wait_for(lambda: len(job.read_history()) > 3, sweep)
        assert "another process" in command("resume", ".").err
        sweep.kill()
        sweep.wait()
        resumed = spawn("resume", ".", "tol=0.5")
        assert "Waiting for the job" in resumed.stderr.readline() and not job.result.exists()
    finally:
        os.killpg(sweep.pid, signal.SIGTERM)
    assert "1 converged" in resumed.communicate()[0]


def test_a_long_temporary_folder_does_not_stop_a_sweep(spawn, tmp_path):
    (long := tmp_path / ("t" * 120)).mkdir()
    assert (
        "2 converged"
        in spawn("-m", *ROD, "seed=0,1", env=os.environ | {"TMPDIR": str(long)}).communicate()[0]
    )


@pytest.mark.long
@pytest.mark.parametrize("trial", range(4))
def test_a_sweep_of_40_jobs_that_is_killed_at_random_moments(spawn, tmp_path, trial):
    """Five kills a trial: one in the first second, one while it plans, and three of its resumes."""
    words = ["-m", *ROD, "seed=range(0,40)"]
    assert "40 converged" in spawn(*words, "hydra.sweep.dir=whole").communicate()[0]
    chance, cut, groups = random.Random(trial), tmp_path / "cut", []

    def go_on():
        is_begun = (cut / PLAN).exists() or (cut / "0").exists()
        groups.append(
            spawn(*(["resume", cut] if is_begun else [*words, "hydra.sweep.dir=cut"]), start_new_session=True)
        )
        return groups[-1]

    for latest in (1, 4, 8, 8, 8):
        process = go_on()
        time.sleep(chance.uniform(0, latest))
        with suppress(ProcessLookupError):
            chance.choice([os.kill, os.killpg])(
                process.pid, chance.choice([signal.SIGKILL] * 2 + [signal.SIGINT])
            )
        process.wait()
    assert "40 converged" in go_on().communicate()[0] and groups[-1].returncode == 0
    for job in map(str, range(40)):
        assert answer_in(cut / job) == answer_in(tmp_path / "whole" / job)
