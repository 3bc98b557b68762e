"""The benchmark's problems, and how a rival reports. It runs in every rival's environment, on NumPy alone."""

import json
import math
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

POINTS = 10_000
VISCOSITY = 0.01 / math.pi
SEMI_AXES = (0.7, 0.5, 0.3)
POISSON = "exp(-x)*(x + y**3)"

# The solution inside and outside each interface, and the coefficient outside; it is 1 inside.
INTERFACES = {
    "flower": ("exp(x*x + y*y)", "0.1*(x*x + y*y)**2 - 0.005*log(4*(x*x + y*y))", 10),
    "ellipsoid": ("exp(x*x + y*y + z*z)", "0.1*(x*x + y*y + z*z)**2 - 0.005*log(4*(x*x + y*y + z*z))", 1),
    "skew_ellipsoid": ("exp(x - y*z)*cos(2*y + z)", "sin(2*x + y*z) + 1/(4 + x - y + z)", 1),
}
PROBLEMS = ("poisson", *INTERFACES, "burgers")


def value_of(formula: str, library: Any, coordinates: Any) -> Any:
    """One of the formulas above, with the functions of NumPy, JAX or NGSolve."""
    functions = {name: getattr(library, name) for name in ("exp", "log", "sin", "cos")}
    return eval(formula, functions | dict(zip("xyz", coordinates, strict=False)))


def petal_radius(angle: Any, library: Any = np) -> Any:
    return 0.5 + library.sin(5 * angle) / 7


def is_inside(points: np.ndarray) -> np.ndarray:
    if points.shape[1] == 2:
        return np.hypot(*points.T) < petal_radius(np.arctan2(points[:, 1], points[:, 0]))
    return np.linalg.norm(points / SEMI_AXES, axis=1) < 1


def scoring_points(problem: str) -> np.ndarray:
    """Uniform in the domain. Burgers' columns are x and t."""
    unit = np.random.default_rng(7).random((POINTS, 3 if "ellipsoid" in problem else 2))
    if problem == "flower":
        place = np.sqrt(unit[:, 0]) * np.exp(2j * np.pi * unit[:, 1])
        return np.column_stack([place.real, place.imag])
    lower = {"poisson": 0, "burgers": np.array([-1, 0])}.get(problem, -1)
    return lower + (1 - lower) * unit


def error_of(problem: str, values: np.ndarray) -> float:
    """Relative L² error of the values at the scoring points."""
    points = scoring_points(problem)
    if problem == "poisson":
        right = value_of(POISSON, np, points.T)
    elif problem == "burgers":
        right = _cole_hopf(*points.T)
    else:
        right = np.where(
            is_inside(points), *(value_of(side, np, points.T) for side in INTERFACES[problem][:2])
        )
    return float(np.linalg.norm(np.ravel(values) - right) / np.linalg.norm(right))


def _cole_hopf(x: np.ndarray, t: np.ndarray) -> np.ndarray:
    """The trapezoid rule on the heat kernel's variable, which converges geometrically."""
    moment, mass = np.zeros_like(x), np.zeros_like(x)
    for offset in np.linspace(-13, 13, 1041):
        foot = np.pi * (x + offset * np.sqrt(4 * VISCOSITY * t))
        weight = np.exp(-np.cos(foot) / (2 * np.pi * VISCOSITY) - offset**2)
        moment, mass = moment - np.sin(foot) * weight, mass + weight
    return moment / mass


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def megabytes(usage: Any) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


class Entry:
    """A rival's run, as the runner describes it in the one argument. Scoring is not on the rival's clock."""

    def __init__(self) -> None:
        order = json.loads(sys.argv[1])
        self.problem, self.setting, self.seed = order["problem"], order["setting"], order["seed"]
        self._started, self._output = order["started"], Path(order["output"])

    def seconds(self) -> float:
        return time.time() - self._started

    def report(self, predict: Callable[[np.ndarray], np.ndarray]) -> None:
        seconds, memory = self.seconds(), megabytes(resource.getrusage(resource.RUSAGE_SELF))
        error = error_of(self.problem, np.asarray(predict(scoring_points(self.problem))))
        with self._output.open("a") as output:
            print(json.dumps({"seconds": seconds, "megabytes": memory, "error": error}), file=output)
        self._started += self.seconds() - seconds
