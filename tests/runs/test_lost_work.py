"""No answer, and no file of the user's, is lost to a later command, a full disk, a pipe or a lock."""

import errno
import os
import resource
import shutil
import socket
import subprocess
import sys

import pytest
from small_jobs import PROBLEMS, ROD, answer_in, result_in, small_job

import pdebench
from pdebench.files import SharedFolder, replacing
from pdebench.runs.folder import RunFolder
from pdebench.runs.locks import FolderTaken


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved") / "run"
    pdebench.solve(PROBLEMS / "plate.yaml", folder=folder, tol=1e-9, plots=False)
    return folder


@pytest.fixture
def run(solved, tmp_path):
    return shutil.copytree(solved, tmp_path / "run")


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


def test_a_worse_attempt_leaves_the_answer_and_says_so(command, run, solved):
    (run / "checkpoint.npz").unlink()
    for _ in range(2):
        done = command("resume", run, "max_seconds=1e-9")
        assert done.status == 0 and done.out.count("this one is kept") == 1
    (before, *files), (after, *kept_files) = answer_in(solved), answer_in(run)
    assert files == kept_files and before | {"notes": []} == after | {"notes": []}

    assert command("resume", run, "max_seconds=null", "tol=1e-12").status == 0
    assert result_in(run)["estimated_error"] < 1e-12 and "kept" not in str(result_in(run)["notes"])


def test_a_kept_answer_is_scored_and_drawn_as_asked(command, run, tmp_path):
    (run / "checkpoint.npz").unlink()
    (tmp_path / "table.csv").write_text("x,y,u\n0,0,2\n")
    assert command("resume", run, "tol=1e-2", "plots=true", "test.against=table.csv").status == 0
    assert result_in(run)["estimated_error"] < 1e-9 and (run / "plots/solution.png").exists()
    assert result_in(run)["relative_l2"] == pytest.approx(0.5, abs=1e-8)
    (run / "checkpoint.npz").write_text("a run that has ended has no need of it")
    assert "damaged" in command("resume", run, "tol=1e-3").err and result_in(run)["status"] == "converged"


def test_a_full_disk_leaves_the_answer_and_the_request_for_more(spawn, command, run, solved):
    process = spawn("resume", run, "tol=1e-12", preexec_fn=small_files)
    assert "checkpoint.npz', which stays as it was" in process.communicate()[1] and process.returncode == 1
    assert answer_in(run) == answer_in(solved) and not list(run.glob("*partial*"))
    assert command("resume", run).status == 0 and result_in(run)["estimated_error"] < 1e-12


def test_an_export_that_fails_leaves_the_old_file(spawn, run, tmp_path):
    (tmp_path / "old.vtu").write_text("old" * 9000)
    process = spawn("export", run, "old.vtu", preexec_fn=small_files)
    assert "old.vtu" in process.communicate()[1] and process.returncode == 1
    assert (tmp_path / "old.vtu").read_text() == "old" * 9000 and not list(tmp_path.glob("*partial*"))


def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    (target := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with replacing(link, follows_link=True) as draft:
        draft.write_text("new")
    assert link.is_symlink() and (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_only_a_link_that_the_user_names_is_followed(command, run, tmp_path):
    (theirs := tmp_path / "thesis.tex").write_text("mine")
    (run / "history.csv").unlink()
    for link in (run / "history.csv", tmp_path / "field.vtu"):
        link.symlink_to(theirs)
    assert command("resume", run, "tol=1e-11").status == 0 and theirs.read_text() == "mine"
    assert command("export", run, "field.vtu").status == 0 and b"VTKFile" in theirs.read_bytes()


def test_summarize_replaces_only_what_it_wrote(command, run, tmp_path):
    theirs = [tmp_path / "summary.md", tmp_path / "comparison/loss.png", tmp_path / "summary.tex"]
    theirs[1].parent.mkdir()
    for path in theirs[:2]:
        path.write_text("mine")
    assert "ours is 'summary.pdebench.md'" in command("summarize", ".").err
    theirs[2].write_text("mine")
    shutil.copytree(run, tmp_path / "twin")
    assert command("summarize", ".").status == 0
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    for name in ("summary.csv", "summary.pdebench.md", "summary.pdebench.tex"):
        assert "2 converged" in (tmp_path / name).read_text()


def test_a_summary_of_an_earlier_format_is_ours(command, run, tmp_path):
    command("summarize", ".")
    SharedFolder(tmp_path).ledger.unlink()
    shutil.copytree(run, tmp_path / "twin")
    assert command("summarize", ".").err == "" and "2 converged" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize(
    ("name", "words", "status"),
    [
        ("plots/solution.png", [*ROD, "hydra.run.dir=."], 2),
        ("multirun.yaml", ["-m", *ROD, "hydra.sweep.dir=."], 2),
        ("geometry.png", ["check", "poisson", "hydra.run.dir=."], 0),
    ],
)
def test_a_users_file_in_the_named_folder_stays(command, tmp_path, name, words, status):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text("mine")
    assert (command(*words).status, path.read_text()) == (status, "mine")


@pytest.mark.parametrize("streams", ["2>&1 | true", "<&- >&- 2>&-", ">/dev/full 2>&1"])
@pytest.mark.parametrize("words", ["hydra.run.dir=out/0", "-m hydra.sweep.dir=out"])
def test_a_solve_needs_no_output_stream(tmp_path, streams, words):
    script = f'set -o pipefail; "$@" {words} {streams}'
    assert not subprocess.call(
        ["bash", "-c", script, "-", sys.executable, "-m", "pdebench", *ROD], cwd=tmp_path
    )
    assert pdebench.load(tmp_path / "out/0").status == "converged"


def test_values_that_cannot_be_written_are_an_error(spawn, run, tmp_path):
    (tmp_path / "points.csv").write_text("x,y\n0.1,0.1\n")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        process = spawn("eval", run, "points.csv", stdout=full)
    assert "No space" in process.communicate()[1] and process.returncode


def test_progress_from_python_survives_a_closed_stream(monkeypatch, tmp_path):
    monkeypatch.setattr("pdebench.training.display.SECONDS_BETWEEN_LOG_LINES", 0.001)
    with (tmp_path / "log").open("w") as closed:
        monkeypatch.setattr(sys, "stderr", closed)
    assert pdebench.solve(PROBLEMS / "rod.yaml", progress=True).usable


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks(command, run, monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr("pdebench.runs.locks.LEASE_SECONDS", 1.0)
    with RunFolder(run).locked():
        marker = (run / ".lock.lease").read_text()
        with pytest.raises(FolderTaken), RunFolder(run).locked():
            pass
    assert socket.gethostname() in marker
    (run / ".lock.lease").write_text(marker.replace(socket.gethostname(), "a-node-that-died"))
    assert command("resume", run, "tol=1e-11").status == 0
    assert command(*small_job("spectral"), "hydra.run.dir=new").status == 0
