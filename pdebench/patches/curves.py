"""Smooth curves as piecewise polynomials in their arc length. Points of the plane are complex numbers."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial.legendre import leggauss

_DEGREE = 10
_NODES = (1 - np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)) / 2
_GAUSS = leggauss(5)
_FIRST_PANELS, _MOST_PANELS, _MOST_HALVINGS = 16, 8192, 16
_ACCURACY = 2e-14  # of the size of the coordinates; a level set's points are no better
_SAMPLE_TURN = np.pi / 16  # between two samples of an edge


class Curve:
    """Interpolates `place`, which maps [0, 1] onto the curve and need not be smooth itself."""

    def __init__(self, place: Callable[[np.ndarray], np.ndarray], magnitude: float) -> None:
        stops = np.linspace(0, 1, _FIRST_PANELS + 1)
        for _ in range(_MOST_HALVINGS):
            points = place((stops[:-1, None] + np.diff(stops)[:, None] * _NODES).ravel())
            points = points.reshape(-1, _DEGREE + 1)
            self.coefficients, lengths = _by_arc_length(points)
            # 2^(1-n) turns the leading monomials into Chebyshev coefficients.
            tails = np.abs(self.coefficients[:, -2:]).sum(axis=1) * 2.0 ** (1 - _DEGREE)
            rough = tails > _ACCURACY * magnitude
            if not rough.any() or len(stops) > _MOST_PANELS:
                break
            stops = np.union1d(stops, (stops[:-1] + stops[1:])[rough] / 2)
        self.stops = np.append(0, lengths.cumsum())
        self._stops, self._panels = self.stops.tolist(), self.coefficients[:, ::-1].tolist()
        self._stations = (self.stops[:-1, None] + lengths[:, None] * np.arange(4) / 4).ravel()
        self._stations = np.append(self._stations, self.length)
        tangents = _horner(self.coefficients[:, None], np.arange(5) / 2 - 1)[1]
        turns = np.abs(np.angle(tangents[:, 1:] / tangents[:, :-1])).ravel()
        self._turned = np.append(0, (turns + 0.1 * np.diff(self._stations) / self.length).cumsum())

    @property
    def length(self) -> float:
        return self._stops[-1]

    def at(self, t: float) -> tuple[complex, complex]:
        """The point and the unit tangent. Cutting asks for one at a time, which is slow in NumPy."""
        panel = min(max(bisect_right(self._stops, t), 1), len(self._panels))
        low, high = self._stops[panel - 1], self._stops[panel]
        s, point, slope = (2 * t - low - high) / (high - low), 0j, 0j
        for coefficient in self._panels[panel - 1]:
            point, slope = point * s + coefficient, slope * s + point
        return point, 2 * slope / (high - low)

    def foot(self, point: complex, t: float) -> float:
        """The parameter nearest to a point, from a good guess."""
        for _ in range(3):
            here, tangent = self.at(t)
            t += ((point - here) / tangent).real
        return t

    def samples(self, start: float, end: float) -> list[float]:
        """Parameters between these two, closer together where the curve bends."""
        first, last = np.interp([start, end], self._stations, self._turned).tolist()
        count = 2 * max(round(abs(last - first) / _SAMPLE_TURN / 2), 1)
        if count == 2:
            return [(start + end) / 2]
        shares = first + (last - first) / count * np.arange(1, count)
        return np.interp(shares, self._turned, self._stations).tolist()


class CurveTable:
    """Many curves, evaluated together."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.count = len(curves)
        self._lengths = np.array([curve.length for curve in curves])
        self._coefficients = np.vstack([np.empty((0, _DEGREE + 1)), *(c.coefficients for c in curves)])
        self._lows = np.concatenate([[], *(curve.stops[:-1] for curve in curves)])
        self._highs = np.concatenate([[], *(curve.stops[1:] for curve in curves)])
        self._keys = np.concatenate([[], *(2 * k + c.stops[:-1] / c.length for k, c in enumerate(curves))])

    def at(self, curves: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = 2 * curves + np.maximum(t / self._lengths[curves], 0)
        panels = np.searchsorted(self._keys, keys, side="right") - 1
        low, high = self._lows[panels], self._highs[panels]
        points, slopes = _horner(self._coefficients[panels], (2 * t - low - high) / (high - low))
        return points, 2 * slopes / (high - low)


def _horner(coefficients: np.ndarray, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    value, slope = coefficients[..., -1], np.zeros_like(s)
    for power in reversed(range(_DEGREE)):
        value, slope = value * s + coefficients[..., power], slope * s + value
    return value, slope


def _by_arc_length(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each panel's monomial coefficients on [-1, 1], and its length. Each fit measures the next one's."""
    steps, middles = np.abs(np.diff(points)), points[:, _DEGREE // 2, None]
    for _ in range(3):
        lengths = steps.sum(axis=1)
        s = 2 * np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))) / lengths[:, None] - 1
        vandermonde = s[..., None] ** np.arange(_DEGREE + 1)
        coefficients = np.linalg.solve(vandermonde, (points - middles)[..., None])[..., 0]
        halves = np.diff(s) / 2
        nodes = s[:, :-1, None] + halves[..., None] * (_GAUSS[0] + 1)
        steps = np.abs(_horner(coefficients[:, None, None], nodes)[1]) @ _GAUSS[1] * halves
    coefficients[:, :1] += middles
    return coefficients, lengths
