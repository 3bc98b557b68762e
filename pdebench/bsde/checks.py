"""Checks of a problem's mathematics."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.pilot import Paths, Scales
from pdebench.bsde.problem import BsdeProblem
from pdebench.errors import InputError


def check_driver(problem: BsdeProblem, scales: Scales, paths: Paths) -> None:
    """Paths tell nothing of ∇u along a direction without noise, so the driver must not need it."""
    middle = paths.states.shape[1] // 2
    t, states, values = np.mean(problem.time), paths.states[1:9, middle], paths.values[1:9, middle]
    gradients = np.random.default_rng(0).normal(size=states.shape) * scales.deviation / scales.spread

    def drivers(x: Any, u: Any, gradient: Any) -> Any:
        visible = problem.to_gradient(t, x, problem.to_z(t, x, gradient))
        return problem.driver(t, x, u, gradient), problem.driver(t, x, u, visible)

    full, reduced = map(np.asarray, jax.jit(jax.vmap(drivers))(states, values, gradients))
    if (np.abs(full - reduced) > 1e-4 * np.abs(full).max()).all():
        raise InputError(
            f"driver: '{problem.document.driver!s:.100}' uses grad(u) along a direction in which 'diffusion' "
            "has no noise, and no BSDE stands for that. Move a term that is linear in grad(u) to 'drift', "
            "or give that direction some diffusion"
        )


def fault_of_exact(problem: BsdeProblem) -> str | None:
    """Why `exact` is not the solution, if it is not. Points where a formula is undefined are passed over."""
    (first, last), size = problem.time, problem.dimension
    count = int(np.clip(4000 // size, 2, 32))
    rng = np.random.default_rng(0)
    times = first + (last - first) * rng.uniform(0.1, 0.9, count)

    def misfits(t: Any, normals: Any) -> Any:
        start = jnp.asarray(problem.start)
        x = start + 0.5 * problem.noise(first, start, normals * jnp.sqrt(t - first))
        x += 0.5 * (t - first) * problem.drift(first, start)
        u, (rate, gradient) = jax.value_and_grad(problem.exact, (0, 1))(t, x)

        def curvature(axis: Any) -> Any:
            column = problem.noise(t, x, jax.nn.one_hot(axis, size))
            return column @ jax.jvp(lambda x: jax.grad(problem.exact, 1)(t, x), (x,), (column,))[1]

        diffusion = 0.5 * jnp.sum(jax.lax.map(curvature, jnp.arange(size), batch_size=min(size, 100)))
        terms = jnp.array(
            [rate, diffusion, problem.drift(t, x) @ gradient, problem.driver(t, x, u, gradient)]
        )
        end, terminal = problem.exact(jnp.asarray(last), x), problem.terminal(x)
        sizes = jnp.sum(jnp.abs(terms)) + 1e-6 * jnp.abs(u) / (last - first), jnp.abs(terminal) + jnp.abs(u)
        return jnp.abs(jnp.array([jnp.sum(terms), end - terminal])), jnp.array(sizes)

    gaps, sizes = map(np.nan_to_num, jax.jit(jax.vmap(misfits))(times, rng.normal(size=(count, size))))
    for gap, scale, what in zip(gaps.max(0), sizes.max(0), ("the equation", "'terminal'"), strict=True):
        if gap > 1e-4 * scale:
            return f"does not satisfy {what} (it is off by {gap / scale:.2g} of the terms' size)"
    return None
