"""A few paths without a network: they check the formulas where they will be used, and give the scales."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.noise import normals, random_codes
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.steppers import Stepper
from pdebench.errors import InputError


class Scales(NamedTuple):
    shift: np.ndarray  # of X over the whole time, without noise
    spread: np.ndarray  # of X at the end
    profile: np.ndarray  # the mean of Y at even times, were Z zero
    deviation: float  # of Y
    terminal_deviation: float
    stiffness: float  # the drift's Lipschitz constant times the duration
    double: bool  # single precision does not resolve the problem

    def precision(self) -> AbstractContextManager[None]:
        return _precision(self.double)


@contextmanager
def _precision(double: bool) -> Iterator[None]:
    """A GPU would multiply single precision as TF32, whose three digits the error estimate does not count."""
    with jax.enable_x64(double), jax.default_matmul_precision("highest"):
        yield


class Paths(NamedTuple):
    """Each has the axes [path, time, ...]."""

    states: Any
    values: Any
    drift_slopes: Any


def run_pilot(problem: BsdeProblem, stepper: Stepper) -> tuple[Scales, Paths]:
    """Needs double precision. The seed is fixed: the scales belong to the problem, not to the run."""
    count = int(np.clip(50_000 // problem.dimension, 32, 4096))
    for steps in (32, 256):  # a stiff drift needs the shorter steps
        codes = random_codes(np.random.default_rng(0), steps, count, problem.dimension)
        paths = _simulate(problem, stepper, codes)
        stiffness = float(np.quantile(np.nan_to_num(paths.drift_slopes, posinf=0), 0.999))
        finite = np.isfinite(paths.states).all()
        if finite and (stiffness < steps or stepper.order > 1):
            break
    _require_finite(problem, paths)
    with _precision(False):
        single = _simulate(problem, stepper, codes)
    calm, ends, values = paths.states[0, -1], paths.states[1:, -1], paths.values[1:]
    deviation = float(values.std(axis=0).max())
    size = float(np.abs(values).mean()) or 1.0
    deviation = deviation if deviation > 1e-12 * size else size
    spread = _pooled(ends.std(axis=0), np.abs(calm - problem.start), count)
    with np.errstate(all="ignore"):
        rounding = single.values[1:, 0] - values[:, 0]
        resolved = (
            rounding.std() < 1e-3 * deviation
            and abs(rounding.mean()) < 3e-6 * size
            and all(1e-8 < scale < 1e8 for scale in (deviation, size, spread.min(), spread.max()))
            and max(np.abs(problem.time)) < 100 * (problem.time[1] - problem.time[0])
        )
    terminal_deviation = float(values[:, -1].std())
    scales = Scales(
        shift=np.where(np.abs(calm - problem.start) > 0.25 * spread, calm - problem.start, 0),
        spread=spread,
        profile=values.mean(axis=0),
        deviation=deviation,
        terminal_deviation=terminal_deviation if terminal_deviation > 1e-6 * deviation else deviation,
        stiffness=stiffness,
        double=not resolved or bool(problem.stops),
    )
    return scales, paths


def _simulate(problem: BsdeProblem, stepper: Stepper, codes: np.ndarray) -> Paths:
    """The first path has no noise."""
    times = np.linspace(*problem.time, len(codes) + 1)
    h, duration = float(times[1] - times[0]), float(times[-1] - times[0])

    def forward(x: Any, inputs: tuple[Any, Any]) -> tuple[Any, Any]:
        t, increments = inputs
        after = stepper.step(t, x, h, increments)
        change = jnp.sum((problem.drift(t, after) - problem.drift(t, x)) ** 2) / jnp.sum((after - x) ** 2)
        return after, (x, duration * jnp.sqrt(change))

    def backward(y: Any, inputs: tuple[Any, Any]) -> tuple[Any, Any]:
        t, x = inputs
        f, slope = jax.value_and_grad(problem.driver, 2)(t, x, y, jnp.zeros_like(x))
        y = y + h * f / (1 - h * jnp.where(slope < 0, slope, 0))  # implicit where the driver damps
        return y, y

    def path(increments: Any) -> Paths:
        end, (states, slopes) = jax.lax.scan(forward, jnp.asarray(problem.start), (times[:-1], increments))
        terminal = problem.terminal(end)
        _, values = jax.lax.scan(backward, terminal, (times[:-1], states), reverse=True)
        return Paths(jnp.vstack([states, end]), jnp.append(values, terminal), slopes)

    simulate = jax.jit(lambda codes: jax.vmap(path, 1)(h**0.5 * normals(codes).at[:, 0].set(0)))
    return Paths(*(np.asarray(part, float) for part in simulate(codes)))


def _pooled(spread: np.ndarray, travel: np.ndarray, count: int) -> np.ndarray:
    """Spreads that differ by sampling noise alone are made equal, which keeps a problem's symmetry."""
    spread = np.where(spread > 1e-9 * travel, spread, np.where(travel > 0, travel, 1))
    logs = np.log(spread)
    return np.full_like(spread, np.exp(logs.mean())) if logs.var() < 2 / count else spread


def _require_finite(problem: BsdeProblem, paths: Paths) -> None:
    document, times = problem.document, np.linspace(*problem.time, paths.values.shape[1])

    def place(path: int, step: int) -> str:
        x = np.array2string(paths.states[path, step], threshold=6, precision=4)
        return f"t = {times[step]:.4g}, x = {x}"

    guard = "Keep roots and logarithms within their domains, as in sqrt(max(x, 0))"
    for path, step in np.argwhere(~np.isfinite(paths.states).all(axis=2))[:1].tolist():
        raise InputError(
            f"drift: '{document.drift!s:.100}', diffusion: '{document.diffusion!s:.100}': a path stops being "
            f"finite after {place(path, step - 1)}. {guard}"
        )
    for path in (np.flatnonzero(~np.isfinite(paths.values[1:, -1]))[:1] + 1).tolist():
        raise InputError(
            f"terminal: '{document.terminal!s:.100}' is not finite at {place(path, -1)}. {guard}"
        )
    for path, step in np.argwhere(~np.isfinite(paths.values[1:]))[-1:].tolist():
        raise InputError(
            f"driver: '{document.driver!s:.100}' is not finite at {place(path + 1, step)}, u = "
            f"{paths.values[path + 1, step + 1]:.4g}, z = 0. {guard}; if u blows up, shorten 'time'"
        )
