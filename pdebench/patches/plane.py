"""Patches in the plane. Each is held as the exact edges that bound it, so there is no mesh."""

from collections.abc import Iterator

import numpy as np

from pdebench.geometry.partition import HAIR
from pdebench.patches.curves import CurveTable
from pdebench.patches.cutting import Knife
from pdebench.patches.edges import EDGE, Edge, Loop, Piece, pieces_of
from pdebench.patches.forms import Form, Frame
from pdebench.patches.outline import Outline
from pdebench.patches.quadrature import along, area_rules, as_points, line_rules, ranges
from pdebench.patches.refining import Refiner
from pdebench.patches.tiling import SMALLEST, Mortars, Refinement, Rule, Seams, Tiling
from pdebench.problems.problem import Part, Problem

_FIRST_SIZE = 0.4  # of the domain's diameter
_FLAW = 1e-4  # of the extent; curves that touch tangentially leave flaws of about 1e-5
_OUTLINE_POINTS = 16  # on a bent edge


class PlaneTiler:
    def __init__(self, problem: Problem, hair: float = HAIR) -> None:
        """Surfaces closer than `hair` times the extent are one."""
        self._outline = Outline(problem, hair)
        self._table = CurveTable(self._outline.curves)
        self.extent, self.smallest = self._outline.extent, SMALLEST * self._outline.magnitude

    def parts(self, surface: int) -> list[Part]:
        return self._outline.parts[surface]

    def _refiner(self, next_curve: int, junctions: np.ndarray) -> Refiner:
        corners = self._outline.corners | dict.fromkeys(junctions.tolist(), True)
        return Refiner(Knife(next_curve, self._outline.magnitude), corners, self.extent, self.smallest)

    def first(self, cuts: list[list[float]], gradings: list[list[float]] | None = None) -> Tiling:
        curves = len(self._outline.parts)
        knife, pieces = Knife(curves, self._outline.magnitude), list(map(pieces_of, self._outline.edges))
        pieces = _cut(knife, pieces, cuts)
        # Data that switch at a cut make a corner where it meets the outline.
        edges = [edge for own in pieces for piece in own for loop in piece for edge in loop]
        junctions = np.array([edge.z0 for edge in edges if edge.curve < curves])
        junctions = np.intersect1d(junctions, [edge.z1 for edge in edges if edge.curve >= curves])
        pieces = _cut(knife, pieces, gradings or [[], []])
        refiner = self._refiner(knife.next_curve, junctions)
        forms = [refiner.plain(own) for own in pieces]
        regions = np.repeat(np.arange(len(forms)), list(map(len, forms)))
        tiling = _tiling([form for own in forms for form in own], regions, refiner, junctions)
        for _ in range(2):
            too_long = 2 * tiling.halves > _FIRST_SIZE * self.extent
            halving = Refinement(np.zeros(len(tiling), int), np.where(too_long, 0.0, np.nan))
            tiling = self.refined(tiling, halving)[0]
        return tiling

    def refined(self, tiling: Tiling, refinement: Refinement) -> tuple[Tiling, np.ndarray]:
        shapes = tiling.shapes
        refiner = self._refiner(int(shapes["next_curve"]), shapes["junctions"])
        changes = (refinement.rings > 0) | ~np.isnan(refinement.cuts).all(axis=1)
        starts, forms, counts = np.append(0, shapes["edge_counts"].cumsum()), [], []
        for index in np.flatnonzero(changes).tolist():
            loop = self._loop(shapes["edges"][starts[index] : starts[index + 1]])
            axes, halves = tiling.axes[index], 1 / np.linalg.norm(tiling.axes[index], axis=1)
            frame = Frame(complex(*tiling.centers[index]), complex(*axes[0] * halves[0]), *halves.tolist())
            form = Form(loop, frame, [])
            if refinement.rings[index]:
                own = refiner.graded(form, complex(*tiling.foci[index]), int(refinement.rings[index]))
            else:
                own = refiner.divided(form, refinement.cuts[index].tolist())
            changes[index] = own != [form]
            forms += own * bool(changes[index])
            counts += [len(own)] * bool(changes[index])
        parents, kept = np.repeat(np.flatnonzero(changes), counts), np.flatnonzero(~changes)
        new = _tiling(forms, tiling.regions[parents], refiner, shapes["junctions"])
        new.foci[~new.is_tip] = tiling.foci[parents[~new.is_tip]]
        return _joined(tiling, kept, new), np.r_[kept, parents]

    def _loop(self, edges: np.ndarray) -> Loop:
        curves = self._outline.curves
        return [
            Edge(curve, t0, t1, z0, z1, curves[curve] if curve < len(curves) else None)
            for curve, t0, t1, z0, z1 in edges.tolist()
        ]

    def rules(self, tiling: Tiling, members: np.ndarray, count: int) -> Iterator[Rule]:
        return area_rules(self._table, tiling.shapes["cells"], tiling.shapes["cell_counts"], members, count)

    def seam_rules(self, seams: Seams, members: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, Rule]]:
        return line_rules(self._table, seams.shapes["edges"], seams.shapes["counts"], members, count)

    def seams(self, tiling: Tiling) -> Seams:
        """Sorted along its curve, each edge overlaps the last one before it that runs the other way."""
        edges, owners = (
            tiling.shapes["edges"],
            np.repeat(np.arange(len(tiling)), tiling.shapes["edge_counts"]),
        )
        order = np.lexsort((np.minimum(edges["t0"], edges["t1"]), edges["curve"]))
        edges, owners, place = edges[order], owners[order], np.arange(len(order))
        curves, is_first = edges["curve"], edges["t1"] > edges["t0"]
        lows, highs = np.sort([edges["t0"], edges["t1"]], axis=0)
        first, second = (
            np.maximum.accumulate(np.where(is_first == side, place, 0)) for side in (True, False)
        )
        outlined = len(self._outline.parts)
        is_boundary = (curves < outlined) & self._outline.is_boundary[np.minimum(curves, outlined - 1)]
        first, second = np.where(is_boundary, place, first), np.where(is_boundary, place, second)
        ends = np.minimum(highs[first], highs[second])
        shortest = np.minimum((highs - lows)[first], (highs - lows)[second])
        meet = (curves[first] == curves[second]) & (is_boundary | (is_first[first] != is_first[second]))
        meet &= ends - lows > np.minimum(1e-7 * shortest + 2e-3 * self.smallest, shortest / 2)
        stretches, whole = edges[first[meet]], edges[first[meet]]
        stretches["t0"], stretches["t1"] = lows[meet], ends[meet]
        for t, z in (("t0", "z0"), ("t1", "z1")):
            stretches[z] = along(
                self._table, whole, (stretches[t] - whole["t0"]) / (whole["t1"] - whole["t0"])
            )[0]
        pairs = np.c_[owners[first], np.where(is_boundary, -1, owners[second])][meet]
        # The short edges of a polygon make one seam, as a curve would.
        lengths = stretches["t1"] - stretches["t0"]
        is_new = np.diff(np.c_[pairs, stretches["curve"]], axis=0).any(axis=1)
        is_new |= stretches["t0"][1:] - stretches["t1"][:-1] > 1e-6 * lengths[1:]
        starts = np.flatnonzero(np.append(True, is_new))
        counts, lengths = np.diff(starts, append=len(pairs)), np.add.reduceat(lengths, starts)
        chords = np.abs(stretches["z1"][starts + counts - 1] - stretches["z0"][starts])
        bends = np.sqrt(np.maximum(3 / 8 * (1 - (chords + 2e-3 * self.smallest) / lengths) - 1e-12, 0))
        surfaces = np.where(stretches["curve"] < outlined, stretches["curve"], -1)[starts]
        mortars = _mortars(stretches["curve"][starts], pairs[starts], stretches["t0"][starts], lengths, bends)
        return Seams(pairs[starts], surfaces, lengths, mortars, {"edges": stretches, "counts": counts})

    def is_sound(self, tiling: Tiling) -> bool:
        if not len(tiling):
            return False
        seams, edges = self.seams(tiling), tiling.shapes["edges"]
        unmatched = np.abs(edges["t1"] - edges["t0"]).sum() - seams.lengths @ (seams.patches >= 0).sum(axis=1)
        outlined = sum(edge.length for own in self._outline.edges for edge in own)
        lost = outlined - np.abs(edges["t1"] - edges["t0"])[edges["curve"] < len(self._outline.parts)].sum()
        return bool(max(abs(unmatched), abs(lost), tiling.shapes["largest_forced"]) < _FLAW * self.extent)

    def outlines(self, tiling: Tiling) -> tuple[np.ndarray, np.ndarray]:
        edges = tiling.shapes["edges"]
        counts = np.where(edges["curve"] < self._table.count, _OUTLINE_POINTS, 1)
        own, steps = np.repeat(edges, counts), ranges(0 * counts, counts)
        points = np.where(steps == 0, own["z0"], along(self._table, own, steps / _OUTLINE_POINTS)[0])
        starts = np.append(0, tiling.shapes["edge_counts"].cumsum()[:-1])
        return as_points(points), np.add.reduceat(counts, starts)


def _cut(knife: Knife, pieces: list[list[Piece]], cuts: list[list[float]]) -> list[list[Piece]]:
    for places, unit in zip(cuts, (1, 1j), strict=True):
        for place in places:
            pieces = [
                [new for old in own for new in knife.cut(old, float(place) * unit, 1j * unit)]
                for own in pieces
            ]
    return pieces


def _mortars(
    curves: np.ndarray, pairs: np.ndarray, lows: np.ndarray, lengths: np.ndarray, bends: np.ndarray
) -> Mortars:
    """A seam belongs to the longer of the two patches' sides that it lies on."""
    keys = 2 * (curves[:, None] * (pairs.max() + 2) + pairs + 1) + [0, 1]
    sides = np.unique(keys.ravel(), return_inverse=True)[1].reshape(-1, 2)
    totals = np.bincount(sides.ravel(), lengths.repeat(2))[sides] * (pairs >= 0)
    labels = np.where(totals[:, 1] > 1.001 * totals[:, 0], sides[:, 1], sides[:, 0])
    first, last, most = np.full(sides.size, np.inf), np.full(sides.size, -np.inf), np.zeros(sides.size)
    np.minimum.at(first, labels, lows)
    np.maximum.at(last, labels, lows + lengths)
    spans = (np.c_[lows, lows + lengths] - first[labels, None]) / (last - first)[labels, None]
    np.maximum.at(most, labels, np.minimum(bends / (spans[:, 1] - spans[:, 0]), 0.2))
    return Mortars(labels, spans, most[labels])


def _tiling(forms: list[Form], regions: np.ndarray, refiner: Refiner, junctions: np.ndarray) -> Tiling:
    frames = np.array([form.frame for form in forms], complex).reshape(-1, 4)
    corners = [refiner.corner_of(form.loop) for form in forms]
    foci = np.array([complex(np.nan, np.nan) if corner is None else corner for corner in corners], complex)
    cells = [(a.row, b.row) for form in forms for a, b in form.cells]
    shapes = {
        "edges": np.array([edge.row for form in forms for edge in form.loop], EDGE),
        "edge_counts": np.array([len(form.loop) for form in forms], int),
        "cells": np.array([row for cell in cells for row in cell], EDGE).reshape(-1, 2),
        "cell_counts": np.array([len(form.cells) for form in forms], int),
        "next_curve": np.array(refiner.knife.next_curve),
        "junctions": junctions,
        "largest_forced": np.array(refiner.largest_forced),
    }
    axes = as_points(frames[:, 1:2] * [1, 1j] / frames[:, 2:].real)
    return Tiling(regions, as_points(frames[:, 0]), axes, as_points(foci), ~np.isnan(foci), shapes)


def _joined(old: Tiling, kept: np.ndarray, new: Tiling) -> Tiling:
    shapes = dict(new.shapes)
    shapes["largest_forced"] = np.maximum(shapes["largest_forced"], old.shapes["largest_forced"])
    for name in ("edge", "cell"):
        counts = old.shapes[f"{name}_counts"]
        rows = ranges((counts.cumsum() - counts)[kept], counts[kept])
        shapes[f"{name}s"] = np.concatenate([old.shapes[f"{name}s"][rows], shapes[f"{name}s"]])
        shapes[f"{name}_counts"] = np.r_[counts[kept], shapes[f"{name}_counts"]]
    arrays = {
        name: np.concatenate([getattr(old, name)[kept], getattr(new, name)])
        for name in vars(old).keys() - {"shapes"}
    }
    return Tiling(**arrays, shapes=shapes)
