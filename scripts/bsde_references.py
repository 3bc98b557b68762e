"""Recompute the reference values of the built-in BSDE problems, independently of the solver.

Prints each value with its uncertainty, ready for a `reference` entry.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from scipy import integrate, sparse, special, stats

Value = tuple[float, float]  # and its uncertainty


def hjb(lam: float, dimension: int = 100) -> Value:
    """Cole-Hopf: u = -log E exp(-λ g(√2 W)) / λ, where g depends on the chi-square variable s = |W|²."""

    def on_grid(nodes: int) -> float:
        # In log s the integrand is smooth and dies at both ends: the trapezoid rule converges fast.
        log_s, step = np.linspace(-90, np.log(10 * dimension + 300), nodes, retstep=True)
        s = np.exp(log_s)
        exponents = stats.chi2.logpdf(s, dimension) + log_s - lam * np.log(0.5 + s)
        return float(-(special.logsumexp(exponents) + np.log(step)) / lam)

    fine = on_grid(40_001)
    return fine, max(abs(fine - on_grid(20_001)), 1e-12)


def allen_cahn(dimension: int = 100, duration: float = 0.3) -> Value:
    """In s = |x|², and forward in time, u_t = 4 s u_ss + 2 d u_s + u - u³. Extrapolated from three grids."""

    def on_grid(cells: int) -> float:
        # r = log(1 + s). The drift carries information towards s = 0, so the far end needs no condition.
        r, h = np.linspace(0, np.log(1 + 2 * duration * (3 * dimension + 150)), cells + 1, retstep=True)
        s = np.expm1(r)
        second = 4 * s / (1 + s) ** 2
        first = 2 * dimension / (1 + s) - second
        below, above = second / h**2 - first / (2 * h), second / h**2 + first / (2 * h)
        matrix = sparse.diags_array([below[1:], -2 * second / h**2, above[:-1]], offsets=[-1, 0, 1]).tolil()
        matrix[0, :3] = first[0] / h * np.array([-1.5, 2, -0.5])
        matrix[-1, -3:] = 0
        operator = matrix.tocsc()
        solved = integrate.solve_ivp(
            lambda t, u: operator @ u + u - u**3,
            (0, duration),
            1 / (2 + 0.4 * s),
            method="Radau",
            t_eval=[duration],
            jac=lambda t, u: operator + sparse.diags_array(1 - 3 * u**2),
            rtol=1e-10,
            atol=1e-12,
        )
        return float(solved.y[0, -1])

    coarse, middle, fine = map(on_grid, (500, 1000, 2000))
    value = fine + (fine - middle) / 3
    return value, abs(value - middle - (middle - coarse) / 3)


def no_default(rate: float, dimension: int = 100) -> Value:
    """The discounted mean of the least of independent lognormal prices: the integral of P(all exceed k)."""
    price = stats.lognorm(0.2, scale=100 * np.exp(0.02 - 0.2**2 / 2))
    mean, error = integrate.quad(lambda k: price.sf(k) ** dimension, 0, 1000, points=[30, 60, 100, 200])
    return float(np.exp(-rate) * mean), error


def all_references() -> Iterator[tuple[str, dict[str, float], Value]]:
    """The problem's name, the entry's `when`, and the value."""
    for lam in (1, 10, 20, 30, 40, 50):
        yield "hjb", {"lam": lam}, hjb(lam)
    yield "allen_cahn", {}, allen_cahn()
    for dimension in (1, 2, 10, 1000):
        yield "hjb", {"lam": 1, "dimension": dimension}, hjb(1, dimension)
        yield "allen_cahn", {"dimension": dimension}, allen_cahn(dimension)
    yield "default_risk", {"recovery": 1}, no_default(0.02)
    yield "default_risk", {"recovery": 1, "rate": 0}, no_default(0)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name, when, (value, uncertainty) in all_references():
        print(f"{name:13} {when!s:32} {value:.10g} +- {uncertainty:.0e}")
