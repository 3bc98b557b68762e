import csv
import signal
import statistics

import psutil
import pytest
from small_jobs import ROD, result_in, small_job, wait_for

from pdebench.configuration.compose import compose
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import job_report


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_failed_jobs_are_rows_and_summarize_rebuilds_the_table(command, tmp_path):
    done = command(*ROD, "network=mlp", "-m", "activation=tanh,relu,nonesuch", "hydra.sweep.dir=my sweep")
    sweep = tmp_path / "my sweep"
    rows = {row["activation"]: row for row in table(sweep / "summary.csv")}
    assert done.status == 1 and [row["runs"] for row in rows.values()] == [
        "1 converged",
        "1 failed",
        "1 failed",
    ]
    assert float(rows["tanh"]["relative_l2 median"]) == result_in(sweep / "0")["relative_l2"]
    assert "relu" in rows["relu"]["reason"] and "tanh" in rows["nonesuch"]["reason"]

    tables = {path: path.read_text() for path in sweep.glob("summary.*")}
    assert sorted(path.suffix for path in tables) == [".csv", ".md", ".tex"]
    for path in tables:
        path.unlink()
    assert command("summarize", "my sweep").out == done.out
    assert {path: path.read_text() for path in tables} == tables and list(sweep.glob("comparison/*.png"))
    assert "never overwrites" in command("-m", *ROD, "hydra.sweep.dir=my sweep").err


def test_the_table_has_the_median_spread_and_published_value(command, tmp_path):
    errors = {"silu": [1e-9, 1e-12, 1e-10], "tanh": [1e-6, None]}
    for activation, values in errors.items():
        for seed, error in enumerate(values):
            job = compose({"problem": "flower", "activation": activation, "seed": seed})
            folder = RunFolder(tmp_path / f"{activation}/{seed}")
            folder.create(job)
            if error:
                folder.write_result(job_report(job, "stopped", None, {"relative_l2": error}))
    (tmp_path / "torn").mkdir()
    (tmp_path / "torn/result.json").write_text("{")
    assert command("summarize", ".").status == 0
    silu, tanh, torn = table(tmp_path / "summary.csv")
    figures = [float(silu[key]) for key in ("relative_l2 median", "best", "worst", "published")]
    assert figures == [statistics.median(errors["silu"]), 1e-12, 1e-9, 9.9306e-08]
    assert (tanh["runs"], torn["runs"]) == ("1 stopped, 1 unfinished", "1 unreadable")
    assert len(table(tmp_path / "runs.csv")) == 6


@pytest.mark.parametrize("launcher", ["local", "submitit_local"])
def test_launchers(spawn, tmp_path, launcher):
    process = spawn("-m", *ROD, "seed=0,1", f"hydra/launcher={launcher}", "hydra.sweep.dir=sweep")
    output = process.communicate()
    assert process.returncode == 0 and "2 converged" in output[0], output
    assert [result_in(tmp_path / "sweep" / job)["seed"] for job in "01"] == [0, 1]


def test_the_slurm_settings_compose(command):
    shown = command("-m", "hydra/launcher=slurm", "hydra.launcher.partition=long", "--cfg", "hydra").out
    assert "SlurmLauncher" in shown and "partition: long" in shown and "max_num_timeout: 10" in shown


def test_a_killed_job_costs_one_row_and_a_stopped_sweep_resumes(spawn, command, tmp_path):
    steps = "optimizer.steps=1000000000"
    process = spawn(
        "-m", *small_job("adam"), steps, "checkpoint_seconds=0", "seed=0,1,2", "hydra.sweep.dir=."
    )
    wait_for((tmp_path / "0/history.csv").exists, process)
    try:
        (job,) = [job for server in psutil.Process(process.pid).children() for job in server.children()]
        job.kill()
        wait_for((tmp_path / "1/history.csv").exists, process)
        # The sweep's own process never loads JAX, so it has nothing that could grow from job to job.
        assert not any("jaxlib" in region.path for region in psutil.Process(process.pid).memory_maps())
    finally:
        process.send_signal(signal.SIGTERM)
    said, _ = process.communicate()
    assert process.returncode == 1 and "1 failed, 1 interrupted, 1 unfinished" in said and "signal 9" in said

    assert "3 converged" in command("resume", ".", "tol=0.05").out
