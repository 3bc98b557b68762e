import re
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from small_jobs import PROBLEMS, ROD, answer_in

import pdebench


@pytest.fixture(scope="module")
def rod():
    return pdebench.solve(str(PROBLEMS / "rod.yaml"), tol=1e-6, plots=False)


def test_the_documented_examples_run_without_global_settings(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    before = "import sys, pdebench\nassert 'jax' not in sys.modules\n"
    before += "import jax\nbefore = dict(jax.config.values)\n"
    after = "assert jax.config.values == before"
    script = before + "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)) + after
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["rod-run"]


def test_python_and_the_command_give_the_same_folder(rod, command, tmp_path):
    rod.save(tmp_path / "python")
    command(*ROD, "hydra.run.dir=command")
    assert answer_in(tmp_path / "python") == answer_in(tmp_path / "command")
    with pytest.raises(pdebench.InputError, match="never overwrites"):
        rod.save(tmp_path / "command")


def test_a_saved_result_resumes(tmp_path):
    rough = pdebench.solve("flower", tol=1e-2, plots=False)
    rough.save(tmp_path)
    better = pdebench.resume(tmp_path, tol=1e-11)
    assert better.estimated_error <= 1e-11 < rough.estimated_error
    assert better.history[: len(rough.history)] == rough.history


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("double", [False, True])
def test_the_solution_differentiates_in_either_precision(rod, double):
    points = np.array([[0.25], [0.625]])
    assert rod.solution(points).dtype == np.float64
    with jax.enable_x64(double):
        u = jax.jit(lambda point: rod.solution([point[0]])[0])
        slopes, curvatures = jax.vmap(jax.grad(u))(points), jax.vmap(jax.hessian(u))(points)
    expected = rod.solution.evaluate(points, ["u_x", "u_xx"])
    found = np.column_stack([np.asarray(slopes), np.asarray(curvatures)[:, 0]])
    np.testing.assert_allclose(found, expected, rtol=1e-9 if double else 1e-6)


def test_bad_input_raises(rod):
    with pytest.raises(pdebench.InputError, match="last axis"):
        rod.solution(np.zeros((1, 3)))
    with pytest.raises(pdebench.InputError, match="Did you mean 'width'"):
        pdebench.solve("flower", network={"name": "mlp", "widht": 3})
    with pytest.raises(pdebench.InputError, match="'c'"):
        pdebench.load_problem(PROBLEMS / "rod.yaml", {"define.k": "c"})


def test_the_last_of_several_changes_still_knows_the_files_own_settings():
    changed = pdebench.load_problem("hjb", {"define.lam": 7})
    assert pdebench.load_problem(changed, {"dimension": 3}).original == pdebench.load_problem("hjb").document
