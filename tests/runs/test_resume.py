import random
import shutil
import signal
import time

import pytest
from small_jobs import PROBLEMS, SMALL_JOBS, answer_in, result_in, small_job, wait_for

import pdebench
from pdebench.runs import solving, storage
from pdebench.runs.folder import RunFolder

ENDLESS = [*small_job("adam"), "optimizer.steps=1000000000"]


class Killed(BaseException):
    """Nothing in the package catches it, so the folder is left as a kill would leave it."""


@pytest.mark.parametrize("method", SMALL_JOBS)
def test_a_moved_run_goes_on_from_its_checkpoint_to_the_same_answer(command, tmp_path, monkeypatch, method):
    inputs = shutil.copytree(PROBLEMS, tmp_path / "inputs")
    words = [*small_job(method, inputs), "checkpoint_seconds=0"]
    command(*words, "hydra.run.dir=whole")

    def save_then_die(path, tree):
        storage.save_tree(path, tree)
        if tree["history"]:
            assert not tree["finished"]
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(solving, "save_tree", save_then_die)
        command(*words, "hydra.run.dir=cut")
    moved = (tmp_path / "cut").rename(tmp_path / "moved")
    shutil.rmtree(inputs)
    first_row = storage.load_tree(moved / "checkpoint.npz")["history"][0]
    assert "resume" in command("eval", moved, "points.csv").err

    command("resume", moved)
    assert answer_in(moved) == answer_in(tmp_path / "whole")
    assert pdebench.load(moved).history[0] == first_row  # with its seconds, so it was not redone


def kill_at_random_moments(spawn, tmp_path, method, kills):
    words = [*small_job(method), "checkpoint_seconds=0"]
    whole = spawn(*words, "hydra.run.dir=whole")
    whole.communicate()
    chance = random.Random(0)
    for kill in range(kills):
        folder = tmp_path / f"cut{kill}"
        process = spawn(*words, f"hydra.run.dir={folder.name}")
        wait_for(folder.exists, process)
        # The moment is drawn over the run's own steps, since a warm cache makes later runs quicker.
        rows, history = chance.randrange(len(answer_in(tmp_path / "whole")[1])), folder / "history.csv"
        if rows:
            wait_for(lambda: history.exists() and history.read_text().count("\n") >= rows, process)  # noqa: B023
        time.sleep(chance.uniform(0, 0.05))
        process.kill()
        process.communicate()
        resumed = spawn("resume", folder)
        output = resumed.communicate()
        assert resumed.returncode == whole.returncode, output
        assert answer_in(folder) == answer_in(tmp_path / "whole")


def test_a_killed_run_resumes_to_the_same_answer(spawn, tmp_path):
    kill_at_random_moments(spawn, tmp_path, "adam", kills=1)


@pytest.mark.long
@pytest.mark.parametrize("method", SMALL_JOBS)
def test_twenty_kills(spawn, tmp_path, method):
    kill_at_random_moments(spawn, tmp_path, method, kills=20)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_best_solution(spawn, command, tmp_path, number):
    folder = RunFolder(tmp_path / "run")
    process = spawn(*ENDLESS, "checkpoint_seconds=0", "hydra.run.dir=run")
    wait_for(lambda: len(folder.read_history()) >= 3, process)
    assert "another process" in command("resume", "run").err
    process.send_signal(number)
    _, said = process.communicate()
    result = pdebench.load(folder.path)
    assert (process.returncode, result.status) == (1, "interrupted") and "Traceback" not in said
    assert abs(result.solution([0.5]).item() - 1) < 0.2


def test_a_resume_asks_for_more_or_changes_nothing(command, tmp_path):
    command("problem=flower", "plots=false", "tol=1e-2", "hydra.run.dir=run")
    first = result_in(tmp_path / "run")
    assert command("resume", "run").status == 0 and result_in(tmp_path / "run") == first
    assert command("resume", "run", "seed=1").status == 2 and result_in(tmp_path / "run") == first
    tol = first["estimated_error"] / 10
    assert command("resume", "run", f"tol={tol}").status == 0
    assert result_in(tmp_path / "run")["estimated_error"] <= tol


def test_a_write_that_is_cut_short_leaves_the_old_file(tmp_path, monkeypatch):
    storage.save_tree(tmp_path / "state.npz", {"step": 1})

    def die(descriptor):
        raise Killed

    monkeypatch.setattr("os.fsync", die)
    with pytest.raises(Killed):
        storage.save_tree(tmp_path / "state.npz", {"step": 2})
    assert storage.load_tree(tmp_path / "state.npz") == {"step": 1}
