"""Jobs of a few seconds, one for each method."""

import json
import time
from pathlib import Path

PROBLEMS = Path(__file__).parent / "problems"
ROD = [f"problem={PROBLEMS / 'rod.yaml'}", "plots=false", "tol=1e-6"]

# The words after the problem's file.
SMALL_JOBS = {
    "spectral": ("plate.yaml", ["problem.exact.u=log((x + 0.5)^2 + y^2)", "tol=1e-9"]),
    "lm": ("plate.yaml", ["network=mlp", "network.width=8", "optimizer=lm", "optimizer.steps=60"]),
    "adam": ("rod.yaml", ["network=mlp", "network.width=8", "optimizer=adam", "optimizer.steps=3000"]),
    "rbf": (
        "plate.yaml",
        ["network=rbf", "network.clusters=10", "sampler.interior=200", "sampler.boundary=60"],
    ),
    "patches": ("front.yaml", ["network=patches"]),
    "hp": ("plate.yaml", ["network=patches", "problem.exact.u=log((x + 0.05)^2 + y^2)", "tol=1e-7"]),
    "bsde": ("walk.yaml", ["optimizer.steps=100", "sampler.paths=2000"]),
}


def small_job(method, problems=PROBLEMS):
    file, words = SMALL_JOBS[method]
    return [f"problem={problems / file}", "plots=false", *words]


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def answer_in(folder):
    """Everything in a run's folder that the seed should fix."""
    import numpy as np

    result = {key: value for key, value in result_in(folder).items() if key not in ("seconds", "overrides")}
    history = [line.split(",") for line in (folder / "history.csv").read_text().splitlines()]
    with np.load(folder / "solution.npz") as arrays:
        solution = {name: array.tobytes() for name, array in arrays.items()}
    return result, [cells[:1] + cells[2:] for cells in history], solution


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.002)
