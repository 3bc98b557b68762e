"""What Levenberg-Marquardt needs of a problem. Its vectors may be NumPy's or stay on a JAX device."""

from typing import Any, Protocol

# Forming JᵀJ perturbs it by rounding times its trace, which the damping must outweigh.
_CHOLESKY_LIMIT = 1e-14


class Factor(Protocol):
    @property
    def step(self) -> Any:
        """The δ that minimises ‖Jδ + r‖² + ‖dδ + q‖²."""

    def solve(self, gradient: Any, /) -> Any:
        """The inverse of JᵀJ + diag(d)², or an approximation of it, times a vector."""


class Jacobian(Protocol):
    def column_norms(self) -> Any: ...

    def transposed_times(self, vector: Any, /) -> Any: ...

    def factorize(self, r: Any, d: Any, q: Any, norms: Any) -> Factor: ...


class LeastSquares(Protocol):
    def residuals(self, parameters: Any) -> Any: ...

    def jacobian(self, parameters: Any) -> Jacobian: ...


def suits_cholesky(d: Any, norms: Any) -> bool:
    """Whether the damping `d` is large against the columns' `norms`. If not, it takes a QR factorisation."""
    return bool(((norms / d) ** 2).sum() * _CHOLESKY_LIMIT < 1)
