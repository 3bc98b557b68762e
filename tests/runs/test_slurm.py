import os
import signal
import subprocess
import sys

import pytest
from mock_slurm import Cluster
from small_jobs import ROD, result_in, small_job, wait_for

from pdebench.runs.folder import RunFolder

SLURM = ["-m", "hydra/launcher=slurm", "hydra.sweep.dir=sweep"]
ENDLESS = [*small_job("adam"), "optimizer.steps=1000000000", "checkpoint_seconds=0"]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    (mock := Cluster(tmp_path / "slurm")).install()
    monkeypatch.setenv("PATH", f"{mock.folder}:{os.environ['PATH']}")
    yield mock
    mock.close()


@pytest.fixture
def submit(spawn, cluster, tmp_path):
    def start(count, *words):
        process = spawn(*SLURM, *words, f"seed=range(0,{count})")
        jobs = [RunFolder(tmp_path / "sweep" / str(number)) for number in range(count)]
        wait_for(jobs[-1].task.exists, process)
        return process, jobs

    return start


def test_a_dead_task_is_one_failed_row_and_the_others_are_awaited(submit, cluster, command):
    sweep, jobs = submit(3, *ROD)
    cluster.set_state("100_0", "OUT_OF_MEMORY")
    cluster.set_state("100_2", "SUSPENDED")
    cluster.run("100_1")
    cluster.run("100_2")
    said, _ = sweep.communicate()
    assert sweep.returncode == 1 and "1 failed, 2 converged" in said and "Go on" not in said
    assert "100_0 died (OUT_OF_MEMORY)" in result_in(jobs[0].path)["reason"]
    assert "3 converged" in command("resume", "sweep").out


def test_a_preempted_task_is_queued_again_and_ctrl_c_cancels_the_array(submit, cluster):
    sweep, (job, waiting) = submit(2, *ENDLESS)
    task = cluster.start("100_0")
    wait_for(job.read_history, task)
    cluster.send("100_0", signal.SIGTERM)
    rows = len(job.read_history())
    wait_for(lambda: len(job.read_history()) > rows + 3, task)  # it uses its time of grace
    cluster.send("100_0", signal.SIGUSR2)
    task.wait()
    assert cluster.states["100_0"] == "REQUEUED" and not job.result.exists() and sweep.poll() is None

    before = job.read_history()
    task = cluster.start("100_0")
    wait_for(lambda: len(job.read_history()) > len(before) + 1, task)
    sweep.send_signal(signal.SIGINT)
    said, _ = sweep.communicate()
    assert set(cluster.states.values()) == {"CANCELLED by 1000"} and not waiting.task.exists()
    assert "1 interrupted, 1 unfinished" in said and "resume sweep hydra/launcher=slurm" in said
    assert job.read_history()[: len(before)] == before


def test_resume_submits_no_live_job_again(submit, cluster, spawn):
    sweep, jobs = submit(3, *ROD)
    sweep.kill()
    cluster.run("100_0")
    cluster.set_state("100_2", "NODE_FAIL")
    resumed = spawn("resume", "sweep", "hydra/launcher=slurm")
    wait_for(lambda: jobs[2].task.read_text() == "slurm 101", resumed)
    cluster.run("101")
    said, warned = resumed.communicate()
    assert [*cluster.states] == ["100_0", "100_1", "100_2", "101"] and "100_1 (PENDING)" in warned
    assert resumed.returncode == 1 and "2 converged, 1 unfinished" in said


def test_a_sweep_is_split_into_arrays_that_slurm_takes(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("MOST_TASKS", "2")
    script = "from pdebench.cli import main, slurm; slurm.MOST_IN_ARRAY = 2; main.main()"
    words = [sys.executable, "-c", script, *SLURM, *ROD, "seed=0,1,2"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as sweep:
        wait_for(RunFolder(tmp_path / "sweep/2").task.exists, sweep)
        for task in ("100_0", "100_1", "101"):
            cluster.run(task)
        assert "3 converged" in sweep.communicate()[0] and len(cluster.states) == 3
