"""Folders that an earlier version wrote must go on working."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from small_jobs import SMALL_JOBS, result_in

import pdebench

STORED = Path(__file__).parent / "format1"
ENRICHED = ["poles", "sources", "layer"]  # by the family that the solution holds


@pytest.mark.parametrize(
    ("format_", "method"),
    [(1, method) for method in [*SMALL_JOBS, *ENRICHED] if method != "hp"]
    + [(format_, own) for format_ in (2, 3) for own in SMALL_JOBS],
)
def test_a_stored_run_evaluates_and_resumes(command, tmp_path, format_, method):
    folder = shutil.copytree(STORED.with_name(f"format{format_}") / method, tmp_path / "run")
    stored = result_in(folder)
    expected = (
        stored["gradient"]
        if method == "bsde"
        else np.loadtxt(folder / "values.csv", delimiter=",", skiprows=1)
    )

    def values():
        if method == "bsde":
            return pdebench.load(folder).gradient_at(0, [[1, 1]])[0]
        return np.loadtxt(command("eval", folder, folder / "values.csv").out.splitlines()[1:], delimiter=",")

    np.testing.assert_allclose(values(), expected, rtol=1e-5)
    assert command("summarize", folder).status == 0

    (folder / "result.json").unlink()
    (folder / "solution.npz").unlink()
    assert command("resume", folder).status == 0
    assert result_in(folder)["iterations"] == stored["iterations"]
    np.testing.assert_allclose(values(), expected, rtol=10 * stored["estimated_error"] + 1e-5)


@pytest.mark.parametrize("name", [*ENRICHED, "turns"])
def test_format_1_gives_the_same_numbers(name):
    table = np.loadtxt(STORED / name / "values.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(
        pdebench.load(STORED / name).solution.evaluate(table[:, :2]), table[:, 2:], rtol=1e-9
    )


def test_a_run_whose_stages_took_turns_goes_on_with_the_last(tmp_path):
    folder = shutil.copytree(STORED / "turns", tmp_path / "run")
    before = pdebench.load(folder)
    after = pdebench.resume(folder, tol=1e-7)
    assert (before.status, after.status, after.report["format"]) == ("interrupted", "converged", 3)
    assert after.relative_l2 < 1e-7 and pdebench.load(folder).history[: len(before.history)] == before.history
    assert after.history[len(before.history)]["estimated_error"] < 1e-3  # the first pass is not done again


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("poles", {"tol": 1e-13, "optimizer.steps": 5}),
        ("sources", {"tol": 1e-13, "optimizer.steps": 5}),
        ("spectral", {"tol": 1e-12}),
        ("lm", {"optimizer.steps": 80}),
        ("adam", {"optimizer.steps": 3500}),
        ("rbf", {"tol": 1e-30}),
    ],
)
def test_a_run_that_is_asked_for_more_ends_no_worse(tmp_path, name, settings):
    folder = shutil.copytree(STORED / name, tmp_path / "run")
    before = result_in(folder)
    pdebench.resume(folder, settings)
    after = pdebench.load(folder)
    assert after.estimated_error <= before["estimated_error"]
    assert after.report["iterations"] >= before["iterations"]
    assert after.relative_l2 < 3 * before["relative_l2"]


def test_text_that_an_earlier_format_read_leniently_still_opens(command, tmp_path):
    folder = shutil.copytree(STORED.with_name("format2") / "spectral", tmp_path / "run")
    before = command("eval", folder, folder / "values.csv").out
    (outline,) = (folder / "inputs").iterdir()
    header, *rows = outline.read_text().splitlines()
    lines = ["Tôle", f"n,{header}", *(f"#{number},{row}" for number, row in enumerate(rows))]
    outline.write_bytes("\n".join(lines).encode("cp1252"))
    assert command("eval", folder, folder / "values.csv").out == before
    assert command("resume", folder, "tol=1e-10").status == 0
    assert result_in(folder)["format"] == 3 and pdebench.load(folder).usable
