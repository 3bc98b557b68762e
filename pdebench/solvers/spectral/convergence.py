"""Whether a global basis converges as it does on an analytic solution.

There the error falls geometrically with the degree, and at a singularity only as a power of it (Trefethen,
Approximation Theory and Approximation Practice, chapters 7 and 8). So doubling the basis gains ever more
digits in the one case, and a small fixed factor in the other.
"""

_CHEAP, _DEAR = 1.0, 120.0  # gigaflops of the next solve
# The residual has to fall as this power of the basis' size. Less will do while a solve is cheap.
_ORDER, _CHEAP_ORDER = 3.0, 1.5
_LEAST_GAIN = 1.5
_NEARLY_DONE = 1e-9  # below this residual, rounding slows any basis


def is_fast(sizes: list[int], residuals: list[float], next_size: int, next_gigaflops: float) -> bool:
    """From the basis' size and the residual of each solve so far."""
    if next_gigaflops > _DEAR:
        return False
    if len(residuals) < 2 or residuals[-1] < _NEARLY_DONE:
        return True
    is_same_basis = next_size == sizes[-1]  # only the points are to be more
    if is_same_basis and residuals[-2] > _LEAST_GAIN * residuals[-1]:
        return True
    smaller = [(residual, size) for size, residual in zip(sizes, residuals, strict=True) if size < sizes[-1]]
    if not smaller:
        return not is_same_basis
    (residual, size), order = min(smaller), _CHEAP_ORDER if next_gigaflops < _CHEAP else _ORDER
    return residual > max((sizes[-1] / size) ** order, _LEAST_GAIN) * residuals[-1]
