import io
import shutil
import subprocess
import sys

import numpy as np
import pytest
from small_jobs import PROBLEMS
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

import pdebench
from pdebench.runs.export import _slots


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """A run that was moved, and whose inputs are gone."""
    folder = tmp_path_factory.mktemp("plate")
    inputs = shutil.copytree(PROBLEMS, folder / "inputs")
    pdebench.solve(inputs / "plate.yaml", folder=folder / "run", tol=1e-7, plots=False)
    shutil.rmtree(inputs)
    return (folder / "run").rename(folder / "moved")


def test_eval_gives_unknowns_and_formulas_and_nan_outside(command, plate, tmp_path):
    (tmp_path / "points.csv").write_text("y,label,x\n0.1,a,0.3\n0,corner,1\n0.7,outside,0.9\n")
    done = command("eval", plate, "points.csv", "u_x", "flux=-2*u_y", "max(u, 0)")
    assert done.status == 0 and done.out.startswith('x,y,u,u_x,flux,"max(u, 0)"\n0.29999999999999999,')
    x, y, u, slope, flux, _ = np.loadtxt(io.StringIO(done.out), delimiter=",", skiprows=1)[:2].T
    exact = np.exp(x + 1j * y)
    np.testing.assert_allclose([u, slope, flux], [exact.real, exact.real, 2 * exact.imag], atol=1e-4)
    assert done.out.endswith(",nan,nan,nan,nan\n")

    (tmp_path / "excel.csv").write_bytes("\ufeffX;Y\r\n0,3;0,1\r\n1;0\r\n0,9;0,7\r\n".encode())
    assert command("eval", plate, "excel.csv").out == command("eval", plate, "points.csv").out


def test_eval_warns_about_a_flux_at_an_inward_corner_and_about_nothing_else(command, tmp_path):
    problem = {
        "coordinates": ["x", "y"],
        "domain": {"shape": "polygon", "vertices": [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]},
        "equations": ["-lap(u) = 1"],
        "boundary": [{"where": "all", "conditions": ["u = 0"]}],
    }
    pdebench.solve(problem, tol=1e-4, folder=tmp_path / "run", plots=False)
    (tmp_path / "points.csv").write_text("x,y\n0.5,0.5\n-1e-12,1e-12\n-0.3,-0.7\n")
    done = command("eval", "run", "points.csv", "u_x")
    assert done.status == 0 and done.err.count("warning") == 1
    assert "'u_x' cannot be vouched for at 1 point(s). At x = -1e-12" in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["eval", "gone.csv"], "gone.csv"),
        (["eval", "points.csv"], "points.csv: no column is named 'y'"),
        (["eval", "points.csv", "v_x"], "v_x"),
        (["eval", "points.csv", "u=u_x"], "column 'u' already"),
        (["export", "field.vtk"], ".vtu"),
        (["export", "field.vtu", "--at", "t=1"], "no such variable"),
        (["export", "field.vtu", "--at", "x=7"], "no cell"),
        (["export", "field.vtu", "--grid", "100000"], "at most"),
    ],
)
def test_refusals(command, plate, tmp_path, words, message):
    (tmp_path / "points.csv").write_text("x\n1\n")
    done = command(words[0], plate, *words[1:])
    assert (done.status, done.out) == (2, "") and message in done.err


def read_vtk(path):
    """With ParaView's own reader: the points, each cell's corners, and the values by name."""
    reader = vtkXMLUnstructuredGridReader(file_name=str(path))
    reader.Update()
    grid = reader.GetOutput()
    arrays = map(grid.GetPointData().GetArray, range(grid.GetPointData().GetNumberOfArrays()))
    corners = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(grid.GetNumberOfCells(), -1)
    return vtk_to_numpy(grid.GetPoints().GetData()), corners, {a.GetName(): vtk_to_numpy(a) for a in arrays}


def test_vtk_reads_the_file(command, plate, tmp_path):
    assert (
        command("export", plate, "my.field.vtu", "φ=u_x", "where(x < 2, u, 0)", "--grid", "101").status == 0
    )
    points, corners, values = read_vtk(tmp_path / "my.field.vtu")
    x, y, _ = points.T
    for name in ("u", "φ", "where(x < 2, u, 0)"):
        np.testing.assert_allclose(values[name], np.exp(x) * np.cos(y), atol=1e-4)
    area = np.sum(x[corners] * np.roll(y[corners], -1, 1) - y[corners] * np.roll(x[corners], -1, 1)) / 2
    assert 0.97 * 0.375 < area <= 0.375


@pytest.mark.parametrize("axis", [0, 1])
def test_a_slice_stays_in_place(command, plate, tmp_path, axis):
    command("export", plate, "line.vtu", "--at", f"{'xy'[axis]}=0.25")
    points, corners, values = read_vtk(tmp_path / "line.vtu")
    assert corners.shape[1] == 2 and set(points[:, axis]) == {0.25} and not points[:, 2].any()
    np.testing.assert_allclose(values["u"], np.exp(points[:, 0]) * np.cos(points[:, 1]), atol=1e-5)


def test_time_takes_an_axis_that_space_leaves():
    assert _slots([0, 1], 2) == [0, 1]  # a snapshot lies at z = 0
    assert _slots([1, 2], 2) == [0, 1, 2]
    assert _slots([1, 2, 3], 3) == [3, 1, 2]


def test_eval_takes_no_unknown_for_a_coordinate_and_says_what_it_leaves_out(command, tmp_path):
    problem = {
        "coordinates": ["x"],
        "unknowns": ["T"],
        "time": [0, 1],
        "domain": {"shape": "box", "lower": [0], "upper": [1]},
        "equations": ["T_t = T_xx + 1"],
        "initial": ["T = 0"],
        "boundary": [{"where": "all", "conditions": ["T = t"]}],
    }
    pdebench.solve(problem, tol=1e-4, folder=tmp_path / "run", plots=False)
    (tmp_path / "points.csv").write_text("x,s,T\n0.5,0.1,0.7\n")
    done = command("eval", "run", "points.csv")
    assert (done.status, done.out) == (2, "") and "no column is named 't'" in done.err
    (tmp_path / "points.csv").write_text("name,X,t,T\nA,0.5,0.25,high\nTotal,0.5,0.25,\n")
    done = command("eval", "run", "points.csv")
    assert float(done.out.split(",")[-1]) == pytest.approx(0.25) and done.out.count("\n") == 2
    assert "points.csv: line 3 starts with 'Total'" in done.err


def peak_megabytes_of_eval(plate, tmp_path, count):
    (tmp_path / "points.csv").write_text("x,y\n" + "0.25,0.125\n0.5,0.25\n" * (count // 2))
    script = "import resource, sys; from pdebench.cli.main import main; main(); "
    script += "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr)"
    with (tmp_path / "values.csv").open("w+") as values:
        arguments = [sys.executable, "-c", script, "eval", plate, tmp_path / "points.csv", "u_x"]
        done = subprocess.run(arguments, stdout=values, stderr=subprocess.PIPE, check=True)
        values.seek(0)
        assert sum(1 for _ in values) == count + 1
    return int(done.stderr.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)


@pytest.mark.long
def test_a_million_points_take_no_more_memory_than_a_fifth(plate, tmp_path):
    fifth = peak_megabytes_of_eval(plate, tmp_path, 200_000)
    assert peak_megabytes_of_eval(plate, tmp_path, 1_000_000) < fifth + 30


def test_eval_writes_before_it_has_read_everything(command, plate, tmp_path, monkeypatch):
    monkeypatch.setattr("pdebench.tabular._CHUNK_ROWS", 2)
    (tmp_path / "points.csv").write_text("x,y\n" + "0.25,0.125\n" * 4 + "0.25,oops\n")
    done = command("eval", plate, "points.csv")
    assert done.status == 2 and "line 6" in done.err and done.out.count("\n") == 5
