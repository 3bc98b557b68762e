"""Bend a straight step back to the valley's floor, by chord iterations with Anderson mixing.

See Walker and Ni, Anderson acceleration for fixed-point iterations, SIAM J. Numer. Anal. 49 (2011).
"""

from collections.abc import Callable
from typing import Any

_MEMORY = 6  # trials that a corrector extrapolates from

Map = Callable[[Any], Any]


def corrected(
    residuals_after: Map, pull_back: Map, solve: Map, step: Any, correctors: int, penalty: Map | None = None
) -> tuple[Any, Any]:
    """The best move that was tried, and its residuals. Each try costs a residual, not a factorisation.

    The correctors seek the move whose residuals, followed by its `penalty` rows, `pull_back` to zero.
    """
    xp = step.__array_namespace__()

    def rows_of(move: Any, residuals: Any) -> Any:
        return xp.concatenate([residuals, penalty(move)]) if penalty else residuals

    best = step, residuals_after(step)
    moves, rows, failures = [step], [rows_of(*best)], 0
    while len(moves) <= correctors and failures < 2 and xp.isfinite(rows[-1] @ rows[-1]):
        move, row = _mixed(moves[-_MEMORY:], rows[-_MEMORY:], xp)
        move = move - solve(pull_back(row))
        residuals = residuals_after(move)
        moves.append(move)
        rows.append(rows_of(move, residuals))
        share = float((residuals @ residuals) / (best[1] @ best[1]))
        failures += not share < 0.98
        best = (move, residuals) if share < 1 else best
    return best


def _mixed(moves: list[Any], rows: list[Any], xp: Any) -> tuple[Any, Any]:
    """The affine combination of the trials with the least residual."""
    if len(moves) == 1:
        return moves[0], rows[0]
    differences = xp.stack(rows[:-1]) - rows[-1]
    weights = xp.linalg.lstsq(differences.T, -rows[-1], rcond=1e-12)[0]
    return moves[-1] + weights @ (xp.stack(moves[:-1]) - moves[-1]), rows[-1] + weights @ differences
