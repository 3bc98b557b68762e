"""Folders that an earlier version wrote must go on working."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from small_jobs import SMALL_JOBS, result_in

import pdebench

STORED = Path(__file__).parent / "format1"


@pytest.mark.parametrize("method", SMALL_JOBS)
def test_format_1_evaluates_and_resumes(command, tmp_path, method):
    folder = shutil.copytree(STORED / method, tmp_path / "run")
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
