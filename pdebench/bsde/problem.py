"""u_t + ½ Tr(σσᵀ Hess u) + μ·∇u + f = 0 with u(T, x) = g(x), as JAX functions of one point."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.correlation import mixing_for
from pdebench.bsde.document import Document
from pdebench.bsde.features import time_stops
from pdebench.errors import InputError, located
from pdebench.formulas.arrays import ArrayScope
from pdebench.formulas.interpreter import describe_shape, shape_of
from pdebench.formulas.syntax import canonical_name
from pdebench.problems.source import ProblemSource
from pdebench.schema import validated

_RESERVED = ("t", "x", "u", "z", "dimension")
# The ranks that each key may have: scalar, vector, matrix.
_RANKS = {"start": (0, 1), "drift": (0, 1), "diffusion": (0, 1, 2), "correlation": (0, 2)}


class BsdeProblem:
    """σ is `diffusion` times the factor L of the correlation matrix."""

    def __init__(self, source: ProblemSource) -> None:
        self.source = source
        self.document = validated(Document, source.document)
        self.description = self.document.description
        self.dimension = self.document.dimension
        exact = self.document.exact
        self._formulas: dict[str, Any] = dict(self.document) | {"exact.u": exact and exact.u}
        self._constants = self._named_constants()
        self.time = self._interval()
        self.start = np.broadcast_to(self._fixed("start"), self.dimension).copy()
        correlation = self._fixed("correlation")
        with self._blamed("correlation"):
            self.mixing = mixing_for(correlation, self.dimension)
        self._constant_diffusion: np.ndarray | None = None
        jax.eval_shape(self._evaluate_all, self.time[0], self.start)
        with suppress(InputError):  # it may depend on t or x
            self._constant_diffusion = self._fixed("diffusion")
        self.is_diagonal = jax.eval_shape(self.diffusion, self.time[0], self.start).ndim < 2
        self.stops = time_stops(self.document, self.time)

    def drift(self, t: Any, x: Any) -> Any:
        return jnp.broadcast_to(self._value("drift", t=t, x=x), self.dimension)

    def diffusion(self, t: Any, x: Any) -> Any:
        """A matrix, or a diagonal as a vector."""
        value = self._constant_diffusion
        value = self._value("diffusion", t=t, x=x) if value is None else value
        return value if np.ndim(value) else value * np.ones(self.dimension)

    def driver(self, t: Any, x: Any, u: Any, gradient: Any, z: Any = None) -> Any:
        z = self.to_z(t, x, gradient) if z is None else z
        return jnp.asarray(self._value("driver", {"u": gradient}, t=t, x=x, u=u, z=z), float)

    def terminal(self, x: Any) -> Any:
        return jnp.asarray(self._value("terminal", t=self.time[1], x=x), float)

    def exact(self, t: Any, x: Any) -> Any:
        return jnp.asarray(self._value("exact.u", t=t, x=x), float)

    def noise(self, t: Any, x: Any, increments: Any) -> Any:
        """σ dW."""
        diffusion, mixed = self.diffusion(t, x), self.mixing.apply(increments)
        return diffusion * mixed if self.is_diagonal else jnp.dot(mixed, diffusion.T)

    def variance(self, t: Any, x: Any) -> Any:
        """The diagonal of σσᵀ."""
        diffusion = self.diffusion(t, x)
        return diffusion**2 if self.is_diagonal else (self.mixing.from_right(diffusion) ** 2).sum(axis=1)

    def to_z(self, t: Any, x: Any, gradient: Any) -> Any:
        """σᵀ∇u."""
        diffusion = self.diffusion(t, x)
        return self.mixing.from_right(gradient * diffusion if self.is_diagonal else gradient @ diffusion)

    def to_gradient(self, t: Any, x: Any, z: Any) -> Any:
        """The inverse of `to_z`; zero along directions that have no noise."""
        diffusion, row = self.diffusion(t, x), self.mixing.undo_from_right(z)
        if self.is_diagonal:
            return row / jnp.where(diffusion == 0, jnp.inf, diffusion)
        return row @ (np if isinstance(diffusion, np.ndarray) else jnp).linalg.pinv(diffusion)

    def _named_constants(self) -> dict[str, Any]:
        defined = {canonical_name(name) for name in self.document.define}
        for name in defined.intersection(_RESERVED):
            raise InputError(f"define.{name}: '{name}' already has a meaning here; choose another name")
        index = {} if "index" in defined else {"index": np.arange(float(self.dimension))}
        return {"dimension": float(self.dimension), **index}

    def _scope(self, gradients: dict[str, Any] | None = None, **variables: Any) -> ArrayScope:
        return ArrayScope(self.document.define, self._constants | variables, gradients)

    def _interval(self) -> tuple[float, float]:
        with self._blamed("time"):
            first, last = map(self._scope().number, self.document.time)
            if not first < last:
                raise InputError("the end must come after the start")
        return first, last

    def _fixed(self, key: str) -> np.ndarray:
        with jax.enable_x64(True):
            value = np.asarray(self._value(key), float)
        if not np.isfinite(value).all():
            with self._blamed(key):
                raise InputError("this is not finite; look for a division by zero or the root of a negative")
        return value

    def _value(self, key: str, gradients: dict[str, Any] | None = None, **variables: Any) -> Any:
        with self._blamed(key):
            value = self._scope(gradients, **variables).value(self._formulas[key])
            shape, shapes = shape_of(value), [(self.dimension,) * rank for rank in _RANKS.get(key, (0,))]
            if shape == (1,) and self.dimension == 1:
                return value[0]
            if shape not in shapes:
                hint = "; reduce it with sum, mean, dot, min or max" if shapes == [()] else ""
                raise InputError(
                    f"this is {describe_shape(shape)}, but in dimension {self.dimension} its shape must be "
                    f"{' or '.join(map(describe_shape, shapes))}{hint}"
                )
        return value

    def _evaluate_all(self, t: Any, x: Any) -> None:
        """Raises whatever is wrong with a formula, be it one that nothing uses."""
        scope = self._scope({"u": x}, t=t, x=x, u=x[0], z=x)
        for name in scope.definitions:
            if not name.isidentifier():
                raise InputError(f"define: '{name}' is not a name; use letters, digits and underscores")
            scope.value(name)
        self.drift(t, x), self.diffusion(t, x), self.terminal(x), self.driver(t, x, x[0], x, x)
        if self.document.exact:
            self.exact(t, x)

    @contextmanager
    def _blamed(self, key: str) -> Iterator[None]:
        with located(f"{key}: '{self._formulas[key]!s:.100}'"):
            yield


def build_problem(source: ProblemSource) -> BsdeProblem:
    with located(source.label):
        return BsdeProblem(source)


def describe(problem: BsdeProblem) -> str:
    """The problem as it was understood, for `pdebench check`."""
    document, (first, last) = problem.document, problem.time
    lines = {
        "equation": "u_t + 1/2 Tr(sigma sigma^T Hess u) + drift . grad(u) + driver = 0",
        "wanted": f"u({first:g}, start) in dimension {problem.dimension}, given u({last:g}, x) = terminal",
        **{key: getattr(document, key) for key in ("start", "drift", "diffusion", "correlation")},
        "driver": document.driver,
        "terminal": document.terminal,
        **{f"define.{name}": formula for name, formula in document.define.items()},
    }
    return "\n".join(f"{key}: {text!s:.300}" for key, text in lines.items())
