"""Where to cut a piece that cannot be a patch: through its trouble, squarely, and clear of other corners."""

import numpy as np

from pdebench.patches.edges import SHARP, Piece, trace
from pdebench.patches.forms import MOST_CONCAVE, deepest_hollow, turns_of

Line = tuple[complex, complex]  # a point and a direction

_MOST_CORNERS, _MOST_BENDS = 4, 12  # that are tried for one cut
_CLEARANCE = 0.25  # of a feature's size; a line that passes closer leaves a sliver


def best_lines(piece: Piece) -> list[Line]:
    """The best first."""
    polygons = [trace(loop) for loop in piece]
    points = np.concatenate(polygons)
    turns = np.concatenate([turns_of(polygon) for polygon in polygons])
    ends = np.cumsum([len(polygon) for polygon in polygons])
    following = np.arange(1, len(points) + 1)
    following[ends - 1] = np.append(0, ends[:-1])
    steps = points[following] - points
    before = np.argsort(following)
    origins, directions = _candidates(points, steps, steps[before], turns, len(piece) > 1)
    scores = _scores(points, following, before, turns, origins, directions)
    return [(complex(origins[k]), complex(directions[k])) for k in np.argsort(-scores, kind="stable")]


def _candidates(
    points: np.ndarray, ahead: np.ndarray, behind: np.ndarray, turns: np.ndarray, has_holes: bool
) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.abs(ahead)
    middles, ahead, behind = points + ahead / 2, ahead / lengths, behind / np.abs(behind)
    normals = 1j * behind * np.exp(0.5j * turns)
    inward = np.flatnonzero(turns < -SHARP)
    bends = np.flatnonzero((turns < 0) & (turns >= -SHARP))
    if len(inward):
        chosen = _central(points, inward, _MOST_CORNERS)
        ways = [behind, ahead, 1j * behind, 1j * ahead, normals]
        return np.tile(points[chosen], len(ways)), np.concatenate([way[chosen] for way in ways])
    if has_holes and len(bends):
        chosen = _central(points, bends, 3 * _MOST_BENDS)
        return points[chosen], normals[chosen]
    depth, first, last = deepest_hollow(turns.tolist())
    run = (
        np.arange(first, last + 1) % len(points)
        if depth > MOST_CONCAVE
        else np.flatnonzero(abs(turns) < SHARP)
    )
    if len(run):
        turned = np.abs(turns[run]).cumsum()
        shares = (0.5,) if depth > MOST_CONCAVE and depth < 2 * MOST_CONCAVE else (0.5, 0.4, 0.6, 0.25, 0.75)
        run = run[np.searchsorted(turned, (1 - 1e-6) * turned[-1] * np.array(shares))]
    longest = np.argsort(-lengths)[: 0 if depth > MOST_CONCAVE else 3]
    return np.r_[points[run], middles[longest]], np.r_[normals[run], 1j * ahead[longest]]


def _central(points: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    own = points[among]
    middle = complex(np.median(own.real), np.median(own.imag))
    return among[np.argsort(np.abs(own - middle), kind="stable")[:count]]


def _scores(
    points: np.ndarray,
    following: np.ndarray,
    before: np.ndarray,
    turns: np.ndarray,
    origins: np.ndarray,
    directions: np.ndarray,
) -> np.ndarray:
    """The least sine or clearance along each line, times its balance, over its length."""
    turned = (points - origins[:, None]) * directions[:, None].conj()
    size, lengths = np.abs(points - points[0]).max(), np.abs(points[following] - points)
    heights = np.where(np.abs(turned.imag) < 1e-11 * size + 4e-15 * np.abs(points), 0, turned.imag)
    rises = heights[:, following] - heights
    crossings = np.sign(heights[:, following]) - np.sign(heights)
    sines = np.where(crossings != 0, np.abs(rises) / lengths, 1).min(axis=1)
    # A corner's size is its shorter edge, and a bend's its radius.
    features = np.minimum(np.minimum(lengths, lengths[before]) / np.clip(np.abs(turns), 1e-9, 1), size)
    is_passed = (heights != 0) & ((np.abs(turns) > SHARP) | (rises * rises[:, before] < 0))
    clearances = np.where(is_passed, np.abs(heights) / (_CLEARANCE * features), 1).min(axis=1)
    shares = np.divide(-heights, rises, out=np.zeros_like(rises), where=crossings != 0)
    places = turned.real + shares * (turned.real[:, following] - turned.real)
    inside = np.abs((crossings * places).sum(axis=1)) / 2
    spans = (lengths + lengths[before]) / 2 / lengths.sum()
    balances = np.minimum((heights > 0) @ spans, (heights < 0) @ spans)
    return np.minimum(sines, clearances) ** 0.7 * balances**0.5 / (inside / size + 0.2)
