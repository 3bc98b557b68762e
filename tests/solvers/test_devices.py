"""Rows and paths on several devices, and the sketched solve. Host devices stand in for GPUs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pdebench
from pdebench.solvers.deep import device_system, lm_stage

PROBLEMS = Path(__file__).parents[1] / "runs" / "problems"
CASES = Path(__file__).parents[1] / "cases"

# Two materials with explicit jumps, so that a row on the wrong side or device changes the step.
COMPARE_STEPS = f"""
import jax, numpy as np
from pdebench.solvers.deep.device_system import DeviceSystem
from pdebench.solvers.deep.host_system import HostSystem
from pdebench.solvers.deep.program import Program
from pdebench.configuration.compose import compose
from pdebench.runs.solving import Controls, Runner

jax.config.update("jax_enable_x64", True)
settings = {{"network": "mlp", "network.width": 3, "network.depth": 1}}
job = compose(settings, {str(CASES / "two_materials.yaml")!r})
method = Runner(job, Controls()).method
setup, (state,) = method._setup, method._read(method.start()).stages.values()
fit, clouds = state.fit, state.clouds
host = setup.weighting.system(clouds, fit)
program = Program(setup.equations, fit.model)
batched = HostSystem(program, host.blocks, fit.units, [5] * len(clouds))
spread = DeviceSystem(program, host.blocks, fit.units, np.random.default_rng(0))
assert len(spread.residuals(fit.parameters).sharding.device_set) == 3
for damping in (1e-2, 1e-9):  # by Cholesky, and by QR
    d, found = np.full(len(fit.parameters), damping), []
    for system in (host, batched, spread):
        r, jacobian = system.residuals(fit.parameters), system.jacobian(fit.parameters)
        factor = jacobian.factorize(r, d, d * fit.parameters, jacobian.column_norms())
        found.append([factor.step, factor.solve(jacobian.transposed_times(r))])
    assert isinstance(found[2][0], jax.Array)
    for own in found[1:]:
        np.testing.assert_allclose(own, found[0], atol=1e-4 * np.abs(found[0]).max())
"""


def on_devices(count, *words):
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(count), "JAX_PLATFORMS": "cpu"}
    done = subprocess.run([sys.executable, *map(str, words)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def report_on(count, folder, problem, *words):
    on_devices(
        count, "-m", "pdebench", f"problem={problem}", "plots=false", f"hydra.run.dir={folder}", *words
    )
    return json.loads((folder / "result.json").read_text())


def test_three_devices_give_the_step_that_lapack_gives():
    on_devices(3, "-c", COMPARE_STEPS)


def test_lm_reaches_rounding_level_on_two_devices(tmp_path):
    words = ["network=mlp", "network.width=8", "tol=1e-12"]
    assert report_on(2, tmp_path, PROBLEMS / "rod.yaml", *words)["relative_l2"] < 1e-11


@pytest.mark.tables
@pytest.mark.parametrize(
    ("problem", "words", "key"),
    [
        (
            "rod.yaml",
            ["network=mlp", "network.width=8", "optimizer=adam", "optimizer.steps=3000", "sampler=sobol"],
            "relative_l2",
        ),
        ("walk.yaml", ["optimizer.steps=100", "sampler.paths=2000"], "value"),
    ],
)
def test_gradient_steps_do_not_depend_on_the_number_of_devices(tmp_path, problem, words, key):
    one, four = (report_on(count, tmp_path / str(count), PROBLEMS / problem, *words) for count in (1, 4))
    assert four[key] == pytest.approx(one[key], rel=1e-3)


def test_a_network_too_large_to_factorise_trains_by_sketch(monkeypatch):
    for module in (lm_stage, device_system):
        monkeypatch.setattr(module, "MOST_FACTORISED", 100)
    monkeypatch.setattr(device_system, "SKETCH_ROWS", 64)
    monkeypatch.setattr(device_system, "ShardedJacobian", None)  # nothing may be factorised
    network = {"name": "mlp", "width": 16, "depth": 2}
    result = pdebench.solve(str(PROBLEMS / "rod.yaml"), network=network, tol=1e-7)
    assert result.status == "converged" and result.relative_l2 < 1e-6


@pytest.mark.parametrize(
    ("given", "expected"), [({}, "false"), ({"XLA_PYTHON_CLIENT_PREALLOCATE": "true"}, "true")]
)
def test_the_command_leaves_a_gpus_memory_to_other_jobs_unless_told_otherwise(given, expected):
    script = "import os; from pdebench.cli.main import main; main(['list', 'sampler']); "
    script += "print(os.environ['XLA_PYTHON_CLIENT_PREALLOCATE'])"
    said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | given, text=True)
    assert said.split()[-1] == expected
