"""The path samplers: how X takes one step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from pydantic import Field

from pdebench.bsde.problem import BsdeProblem
from pdebench.errors import InputError
from pdebench.schema import Schema


class SamplerOptions(Schema):
    steps: int | None = Field(None, ge=2, le=1000)  # in time, during training
    paths: int | None = Field(None, ge=1, le=10**9)  # for the final average
    antithetic: bool = False


@dataclass(frozen=True)
class Stepper:
    name: str
    step: Callable[[Any, Any, Any, Any], Any]  # (t, x, h, dW) -> x after the time h
    order: int  # of the value's error in h, which the trapezoid rule for the driver limits to 2


def make_stepper(name: str, problem: BsdeProblem) -> Stepper:
    """Needs double precision, to tell the form of the coefficients."""

    def euler(t: Any, x: Any, h: Any, increments: Any) -> Any:
        return x + h * problem.drift(t, x) + problem.noise(t, x, increments)

    def milstein(t: Any, x: Any, h: Any, increments: Any) -> Any:
        diffusion, slope = jax.jvp(lambda x: jnp.asarray(problem.diffusion(t, x)), (x,), (jnp.ones_like(x),))
        correction = jnp.where(diffusion == 0, 0, diffusion * slope)  # the slope of a root is infinite at 0
        return euler(t, x, h, increments) + 0.5 * correction * (problem.mixing.apply(increments) ** 2 - h)

    if name == "euler":
        return Stepper(name, euler, 1)
    if name == "milstein":
        if not (problem.is_diagonal and _noises_are_separate(problem)):
            raise InputError(
                "sampler=milstein needs a diagonal diffusion whose i-th entry depends on no component but "
                "x[i]; anything else needs Levy areas. Use sampler=euler"
            )
        return Stepper(name, milstein, 1)
    if exact := _exact_step(problem):
        return Stepper("exact", exact, 2)
    if name == "exact":
        raise InputError(
            "sampler=exact needs each component to be a Brownian motion, a geometric Brownian motion or an "
            "Ornstein-Uhlenbeck process with constant coefficients (correlated ones reverting at one rate). "
            "Use sampler=euler or sampler=milstein"
        )
    return Stepper("euler", euler, 1)


def _probes(problem: BsdeProblem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, points over many scales on both sides of the start, and a random direction for each."""
    rng, size = np.random.default_rng(0), problem.dimension
    count = int(np.clip(200_000 // (size if problem.is_diagonal else size**2), 16, 4096))
    reach = np.where(problem.start == 0, 1, np.abs(problem.start)) * 10 ** rng.uniform(-4, 4, (count, 1))
    points = problem.start + reach * rng.normal(size=(count, size))
    times, stops = np.linspace(*problem.time, count), np.array(problem.stops)
    between = ((stops[1:] + stops[:-1]) / 2)[: count // 2]
    times[1 : 2 * len(between) : 2] = between
    return rng.permutation(times), points, rng.normal(size=(count, size))


def _agree(first: Any, second: Any) -> np.ndarray:
    """For each component: are they equal at every probe?"""
    first, second = np.asarray(first), np.asarray(second)
    with np.errstate(invalid="ignore"):
        return (np.abs(first - second) <= 1e-8 * np.abs(second)).all(axis=0) & np.isfinite(second).all(axis=0)


def _noises_are_separate(problem: BsdeProblem) -> bool:
    def slopes(t: Any, x: Any, direction: Any) -> tuple[Any, Any]:
        _, along = jax.linearize(lambda x: jnp.asarray(problem.diffusion(t, x)), x)
        finite = jnp.isfinite(along(direction))
        return jnp.where(finite, along(direction), 0), jnp.where(finite, direction * along(x * 0 + 1), 0)

    return bool(_agree(*jax.jit(jax.vmap(slopes))(*_probes(problem))).all())


def _exact_step(problem: BsdeProblem) -> Callable[[Any, Any, Any, Any], Any] | None:
    """For dX = (a + bX) dt + noise, where each component's noise is constant or, with a = 0, proportional."""
    first, ones = problem.time[0], np.ones(problem.dimension)

    def unit_noise(increments: Any) -> Any:
        return problem.noise(first, jnp.asarray(ones), increments)

    @jax.jit
    def survey(times: Any, points: Any, directions: Any) -> tuple[Any, ...]:
        a, b = jax.jvp(lambda x: problem.drift(first, x) + 0 * x, (0 * points[0],), (jnp.asarray(ones),))
        noises = jax.vmap(problem.noise)(times, points, directions), jax.vmap(unit_noise)(directions)
        variance = problem.variance(first, jnp.asarray(ones))
        return a, b, variance, jax.vmap(problem.drift)(times, points), *noises

    times, points, directions = _probes(problem)
    a, b, variance, drifts, noises, units = map(np.asarray, survey(times, points, directions))
    gaussian = _agree(noises, units)
    geometric = ~gaussian & _agree(noises, points * units) & (a == 0)
    slack = np.abs(a) + np.abs(b * points)  # keeps the comparison relative where the drift passes through 0
    if not ((gaussian | geometric) & _agree(drifts + 2 * slack, a + b * points + 2 * slack)).all():
        return None
    reversion = np.where(gaussian, b, 0)
    coupled = not problem.is_diagonal or np.any(problem.document.correlation != 0)
    if coupled and len(set(reversion[variance > 0])) > 1:
        return None

    def step(t: Any, x: Any, h: Any, increments: Any) -> Any:
        noise = unit_noise(increments)
        multiplied = x * jnp.exp((b - variance / 2) * h + noise)
        if geometric.all():
            return multiplied
        if reversion.any():
            added = x + (a + b * x) * h * _mean_exp(b * h) + noise * jnp.sqrt(_mean_exp(2 * b * h))
        else:
            added = x + a * h + noise
        return jnp.where(geometric, multiplied, added) if geometric.any() else added

    return step


def _mean_exp(rate: Any) -> Any:
    """The mean of exp over [0, rate]."""
    return jnp.where(rate == 0, 1, jnp.expm1(rate) / rate)
