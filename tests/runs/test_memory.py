import resource
from types import SimpleNamespace

import pytest
from small_jobs import answer_in, result_in

from pdebench import memory

GB = 10**9
VERSION_1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")
VERSION_2 = ("memory.max", "memory.current", "inactive_file")


@pytest.fixture
def free(monkeypatch):
    def leave(count):
        monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=count))

    return leave


@pytest.mark.parametrize(
    ("membership", "folder", "names"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7", VERSION_2),
        ("0::/", "", VERSION_2),
        ("5:cpu:/other\n4:memory:/docker/a1\n0::/", "memory", VERSION_1),
    ],
)
def test_a_control_group_limits_us_and_its_cache_gives_way(
    tmp_path, monkeypatch, free, membership, folder, names
):
    (tmp_path / "slurm/job_7/step_0").mkdir(parents=True)
    (tmp_path / "slurm/job_7/step_0/memory.max").write_text("max\n")
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (group / names[0]).write_text(f"{2 * GB}\n")
    (group / names[1]).write_text(f"{2 * GB - 5}\n")
    (group / "memory.stat").write_text(f"anon 7\n{names[2]} {GB - 5}\n")
    (tmp_path / "cgroup").write_text(membership)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    free(100 * GB)
    assert memory.available() == GB - memory.RESERVE


def test_an_easy_problem_needs_little(command, free):
    free(0.2 * GB)
    assert command("problem=poisson", "plots=false").status == 0


def test_a_run_that_outgrows_its_memory_keeps_its_answer_and_resumes_to_the_same_end(command, tmp_path, free):
    words = ["problem=ellipsoid", "plots=false", "tol=1e-7"]
    free(0.125 * GB)
    assert command(*words, "hydra.run.dir=cut").status == 0
    cut = result_in(tmp_path / "cut")
    assert (cut["status"], cut["ending"]) == ("stopped", "memory") and "Memory ran out" in cut["reason"]
    assert 1e-7 < cut["estimated_error"] < 1e-2 and cut["relative_l2"] < 5 * cut["estimated_error"]
    free(10 * GB)
    assert command("resume", "cut").status == command(*words, "hydra.run.dir=whole").status == 0
    assert answer_in(tmp_path / "cut") == answer_in(tmp_path / "whole")


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_ulimit_is_seen(spawn, kind):
    words = ["problem=poisson", "sampler.interior=5000000"]
    process = spawn(*words, preexec_fn=lambda: resource.setrlimit(kind, (2 * GB,) * 2))
    assert "this process may take 1." in process.communicate()[1] and process.returncode == 2
