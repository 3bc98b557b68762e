"""Pieces of a chart: the parts on which a label, such as the regions on its two sides, is constant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from pdebench.geometry.cloud import Cloud, by_rejection
from pdebench.geometry.draws import Draw, fixed_draw, golden_sequence
from pdebench.geometry.shape import Chart, lengths

Labelling = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (points, normals) -> integers; 0 is dropped

_CURVE_CELLS = 2048
_SURVEY_POINTS = 8192
_SECTIONS = 32  # a bracket round a change of label shrinks by this factor in each pass
_GAUSS_NODES = 0.5 + np.array([-0.5, 0.5]) / 3**0.5


def _placed(chart: Chart, unit: np.ndarray, extra: np.ndarray | None = None) -> Cloud:
    return Cloud(*chart.place(unit), np.empty((len(unit), 0)) if extra is None else extra)


def _stretch(cloud: Cloud, scale: np.ndarray) -> np.ndarray:
    """Proportional to the area in coordinates divided by `scale`, per physical area."""
    return lengths(cloud.normals * scale)


@dataclass(frozen=True, eq=False)
class Arc:
    """A stretch of a curve in the plane, cut into cells that hold no kink."""

    chart: Chart
    edges: np.ndarray  # the parameters at which the cells meet

    def at(self, parameters: np.ndarray) -> Cloud:
        return _placed(self.chart, parameters.reshape(-1, 1))

    def mapped(self, unit: np.ndarray, is_exact: bool = False) -> Cloud:
        """The arc as the image of the unit interval, with the length for each unit of it as weights."""
        cloud, span = self.at(self.edges[0] + unit * np.ptp(self.edges)), np.ptp(self.edges)
        return replace(cloud, weights=cloud.weights * span)

    @cached_property
    def nodes(self) -> np.ndarray:
        return self.at(self.edges).points

    @property
    def corners(self) -> np.ndarray:
        """The parameters of its ends and kinks."""
        kinks = self.chart.kinks
        return np.r_[self.edges[[0, -1]], kinks[(self.edges[0] < kinks) & (kinks < self.edges[-1])]]

    @cached_property
    def box(self) -> tuple[np.ndarray, np.ndarray]:
        return self.nodes.min(axis=0), self.nodes.max(axis=0)

    @cached_property
    def survey(self) -> Cloud:
        """A Gauss rule with two points in each cell."""
        widths = np.diff(self.edges)
        cloud = self.at(self.edges[:-1, None] + widths[:, None] * _GAUSS_NODES)
        return replace(cloud, weights=cloud.weights * widths.repeat(2) / 2)

    def split(self, labelling: Labelling) -> list[tuple[int, Arc]]:
        def labels_at(parameters: np.ndarray) -> np.ndarray:
            cloud = self.at(parameters)
            return labelling(cloud.points, cloud.normals).reshape(parameters.shape)

        start, end = self.edges[0], self.edges[-1]
        # Closer to an end than this, a label says more about the neighbouring curve than about this one.
        margin = min(1e-7, (end - start) / 4)
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        probes = np.sort(np.append(middles, [start + margin, end - margin]))[None]
        labels = labels_at(probes)
        if (labels == labels[0, 0]).all():
            return [(int(labels[0, 0]), self)] if labels[0, 0] else []
        for _ in range(9):
            rows, columns = np.nonzero(labels[:, 1:] != labels[:, :-1])
            # Rounding makes a label flicker right at its change: one bracket a row is enough by then.
            if probes[0, -1] - probes[0, 0] < 1e-7:
                rows, first = np.unique(rows, return_index=True)
                columns = columns[first]
            probes = np.linspace(probes[rows, columns], probes[rows, columns + 1], _SECTIONS + 1, axis=1)
            labels = labels_at(probes)
        cuts = np.unique(np.append(probes[:, 0], [start, end]))
        # Three votes, because a curve may touch another at a single point.
        votes = labels_at(cuts[:-1, None] + np.diff(cuts)[:, None] * golden_sequence(3))
        spans = zip(np.median(votes, axis=1), cuts[:-1], cuts[1:], strict=True)
        return [(int(label), self._between(a, b)) for label, a, b in spans if label and b - a > margin]

    def nearest(self, point: np.ndarray, scale: np.ndarray | float = 1.0) -> tuple[float, float]:
        """The parameter closest to `point`, and the distance, in coordinates divided by `scale`."""
        offsets, chords = (point - self.nodes[:-1]) / scale, np.diff(self.nodes, axis=0) / scale
        along = np.clip((offsets * chords).sum(axis=1) / np.maximum(lengths(chords) ** 2, 1e-300), 0, 1)
        distances = lengths(offsets - along[:, None] * chords)
        cell = distances.argmin()
        return self.edges[cell] + along[cell] * (self.edges[cell + 1] - self.edges[cell]), distances[cell]

    def refined(self, parameters: np.ndarray) -> Arc:
        within = parameters[(self.edges[0] < parameters) & (parameters < self.edges[-1])]
        return Arc(self.chart, _distinct(np.append(self.edges, within)))

    def between_kinks(self) -> list[Arc]:
        kinks = self.chart.kinks[
            (self.edges[0] + 1e-8 < self.chart.kinks) & (self.chart.kinks < self.edges[-1] - 1e-8)
        ]
        return [self._between(*ends) for ends in pairwise([self.edges[0], *kinks, self.edges[-1]])]

    def _between(self, start: float, end: float) -> Arc:
        inner = self.edges[(start + 1e-8 < self.edges) & (self.edges < end - 1e-8)]
        # A short arc still needs cells of its own for the next split.
        return Arc(self.chart, _distinct(np.append(inner, np.linspace(start, end, 65))))

    def sample(self, count: int, draw: Draw, extra: int, scale: np.ndarray) -> Cloud:
        shares = (self.survey.weights * _stretch(self.survey, scale)).reshape(-1, 2).sum(axis=1)
        cloud = self.spread(shares, draw(count, 1 + extra))
        return replace(cloud, weights=1 / _stretch(cloud, scale))

    def spread(self, shares: np.ndarray, unit: np.ndarray) -> Cloud:
        """Points from the first column of `unit`, each cell getting its share of them."""
        parameters = np.interp(unit[:, 0] * shares.sum(), np.append(0, shares.cumsum()), self.edges)
        return _placed(self.chart, parameters[:, None], unit[:, 1:])


def _distinct(parameters: np.ndarray) -> np.ndarray:
    ordered = np.sort(parameters)
    return ordered[np.append(True, np.diff(ordered) > 1e-13)]


@dataclass(frozen=True, eq=False)
class Sheet:
    """The points of a chart that carry given labels, in any dimension but two."""

    chart: Chart
    survey: Cloud
    surveyed: int  # how many parameters were tried for the survey
    conditions: tuple[tuple[Labelling, int], ...] = ()

    def mapped(self, unit: np.ndarray, is_exact: bool = False) -> Cloud:
        """The whole chart. If `is_exact`, what lies outside the sheet has no weight."""
        cloud = _placed(self.chart, unit)
        for labelling, label in self.conditions if is_exact else ():
            cloud = replace(cloud, weights=cloud.weights * (labelling(cloud.points, cloud.normals) == label))
        return cloud

    def split(self, labelling: Labelling) -> list[tuple[int, Sheet]]:
        labels = labelling(self.survey.points, self.survey.normals)
        return [
            (label, Sheet(self.chart, self.survey[labels == label], self.surveyed, conditions))
            for label in np.unique(labels[labels != 0]).tolist()
            for conditions in [(*self.conditions, (labelling, label))]
        ]

    def sample(self, count: int, draw: Draw, extra: int, scale: np.ndarray) -> Cloud:
        freedom = len(scale) - 1
        densities = self.survey.weights * _stretch(self.survey, scale) * self.surveyed
        ceiling = densities.max() * (1 - 1e-9)

        def attempt(candidates: int) -> Cloud:
            unit = draw(candidates, freedom + extra)
            cloud = _placed(self.chart, unit[:, :freedom], unit[:, freedom:])
            cloud = cloud[cloud.weights * _stretch(cloud, scale) > ceiling * golden_sequence(candidates)]
            for labelling, label in self.conditions:
                cloud = cloud[labelling(cloud.points, cloud.normals) == label]
            return cloud

        cloud = by_rejection(attempt, count, np.minimum(densities / ceiling, 1).sum() / self.surveyed)
        return replace(cloud, weights=1 / _stretch(cloud, scale))


Piece = Arc | Sheet


def whole(chart: Chart, dimension: int) -> Piece:
    if dimension == 2:
        return Arc(chart, _distinct(np.append(chart.kinks, np.linspace(0, 1, _CURVE_CELLS + 1))))
    count = 1 if dimension == 1 else _SURVEY_POINTS
    cloud = _placed(chart, fixed_draw(count, dimension - 1))
    return Sheet(chart, replace(cloud, weights=cloud.weights / count)[cloud.weights > 0], count)


@dataclass(frozen=True)
class Facing:
    """A piece, with the sign that turns its chart's normals the way they are wanted."""

    piece: Piece
    sign: int

    def turned(self, cloud: Cloud) -> Cloud:
        return replace(cloud, normals=self.sign * cloud.normals + 0.0)

    @property
    def survey(self) -> Cloud:
        return self.turned(self.piece.survey)


def sample_surface(surface: Sequence[Facing], count: int, draw: Draw, extra: int, scale: np.ndarray) -> Cloud:
    """`count` points, spread by area in coordinates divided by `scale`."""
    if not surface or count == 0:
        return Cloud.empty(len(scale), extra)
    if len(scale) == 1 and extra == 0:
        return Cloud.joined([facing.survey for facing in surface])
    surveys = [facing.piece.survey for facing in surface]
    shares = np.array([survey.weights @ _stretch(survey, scale) for survey in surveys])
    # A small hole or a short edge matters more than its area says: it gets a quarter of an equal share.
    shares = np.maximum(shares, shares.mean() / 4)
    counts = np.diff(np.rint(np.append(0, shares.cumsum()) / shares.sum() * count)).astype(int)
    clouds = [
        facing.turned(facing.piece.sample(int(own), draw, extra, scale)).with_measure(survey.weights.sum())
        for facing, survey, own in zip(surface, surveys, counts, strict=True)
        if own
    ]
    return Cloud.joined(clouds).with_measure(sum(survey.weights.sum() for survey in surveys))
