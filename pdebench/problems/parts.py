"""The parts of a problem: each list of conditions, joined to its set of points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.layout import Layout
from pdebench.problems.joins import Joins
from pdebench.problems.loci import Span, describe_point, finite_cloud, point_locus, through, whole
from pdebench.problems.problem import (
    MEASURED,
    Condition,
    Kind,
    Locus,
    Measurements,
    Part,
    Side,
    highest_orders,
    locate,
)
from pdebench.problems.selection import BoundarySelection
from pdebench.problems.statements import Statements


class PartBuilder:
    def __init__(self, statements: Statements, layout: Layout, time: Span) -> None:
        self._statements, self._keys, self._layout, self._time = statements, statements.keys, layout, time
        self._names = list(statements.regions)
        self._regions = range(len(self._names))
        self._dimension = len(statements.coordinates)
        for name in self._keys.periodic:
            if name not in statements.coordinates:
                raise InputError(
                    f"periodic: '{name}' is no coordinate. {suggestion(name, self._keys.coordinates)}"
                )
        axes = [statements.coordinates.index(name) for name in self._keys.periodic]
        wheres = [entry.where for entry in self._keys.boundary]
        self.selection = BoundarySelection(wheres, axes, statements.shared, layout)

    def parts(self, data: Measurements | None) -> tuple[Part, ...]:
        interiors = [self._interior(region) for region in self._regions]
        joins = Joins(self._statements, self._layout, self._time, self.selection, interiors)
        others = [self._initial(interiors), self._boundaries(), joins.interfaces(), joins.periodic()]
        others += [self._points(), self._data(data)]
        return (*interiors, *(part for group in others for part in group))

    def _part(
        self, name: str, kind: Kind, region: int, conditions: tuple[Condition, ...], locus: Locus
    ) -> Part:
        return Part(
            self._statements.part_name(name, region), kind, (Side(region, region),), conditions, locus
        )

    def _own_or_shared(self, key: str, region: int) -> tuple[Condition, ...] | None:
        name = self._names[region]
        own = getattr(self._statements.regions[name], key)
        texts, place = (getattr(self._keys, key), key) if own is None else (own, f"regions.{name}.{key}")
        return (
            texts
            if texts is None
            else self._statements.conditions(texts, place, self._statements.scopes[region])
        )

    def _interior(self, region: int) -> Part:
        conditions, unknowns = self._own_or_shared("equations", region) or (), self._statements.unknowns
        where = f" in region '{self._names[region]}'" if len(self._names) > 1 else ""
        if len(conditions) < len(unknowns):
            raise InputError(
                f"equations: there are {len(conditions)} for {len(unknowns)} unknown(s){where}; "
                "add the missing ones"
            )
        for unknown in sorted({*range(len(unknowns))} - {*highest_orders(conditions, slice(None))}):
            raise InputError(f"equations: none{where} holds the unknown {unknowns[unknown]}; add one")
        locus = through(self._time, partial(self._layout.interior, region))
        return self._part("interior", "interior", region, conditions, locus)

    def _initial(self, interiors: list[Part]) -> Iterator[Part]:
        for region, interior in enumerate(interiors):
            conditions = self._own_or_shared("initial", region)
            if self._time is None:
                if conditions:
                    raise InputError("initial: the problem has no 'time'; add 'time: [t0, t1]'")
                continue
            if conditions == ():  # left free on purpose
                continue
            given = {(f.payload.unknown, f.payload.orders[-1]) for c in conditions or () for f in c.fields}
            for unknown, order in highest_orders(interior.conditions, slice(-1, None)).items():
                name = self._statements.unknowns[unknown]
                for missing in (k for k in range(order) if (unknown, k) not in given):
                    raise InputError(
                        f"initial: the equations are of order {order} in time for {name}, but no initial "
                        f"condition gives {(name + '_' + 't' * missing).rstrip('_')}; add one"
                    )
            if conditions:
                locus = through((self._time[0],) * 2, partial(self._layout.interior, region))
                yield self._part("initial", "initial", region, conditions, locus)

    def _boundaries(self) -> Iterator[Part]:
        for index, (entry, test) in enumerate(zip(self._keys.boundary, self.selection.tests, strict=True)):
            keep = self.selection.keep(test)
            loci = {
                r: through(self._time, partial(self._layout.boundary, r, keep=keep)) for r in self._regions
            }
            loci = {region: locus for region, locus in loci.items() if len(locus(4, fixed_draw))}
            if not loci and entry.where.strip().lower() != "rest":
                box = zip(
                    self._keys.coordinates, self._layout.domain.lower, self._layout.domain.upper, strict=True
                )
                spans = ", ".join(f"{name} from {low:.12g} to {high:.12g}" for name, low, high in box)
                raise InputError(
                    f"boundary[{index}].where: '{entry.where}' selects no part of the boundary (periodic "
                    f"faces do not count). The domain spans {spans}; correct the test, or use 'points' for "
                    "one point"
                )
            for region, locus in loci.items():
                scope = self._statements.scopes[region].with_normal()
                conditions = self._statements.conditions(
                    entry.conditions, f"boundary[{index}].conditions", scope
                )
                part = self._part(f"boundary_{index}", "boundary", region, conditions, locus)
                yield replace(part, keep=keep)
        for region in self._regions:
            if len(bare := self.selection.locus(region, self.selection.uncovered, self._time)(4, fixed_draw)):
                raise InputError(
                    "boundary: part of the boundary has no condition, for example at "
                    f"{describe_point(self._statements.coordinates, bare.points[0])}. Add an entry with "
                    "'where: rest'; 'conditions: []' leaves a part free on purpose"
                )

    def _points(self) -> Iterator[Part]:
        for index, entry in enumerate(self._keys.points):
            with located(f"points[{index}].at"):
                place = np.array([self._statements.shared.number(value) for value in entry.at])
                if len(place) not in (self._dimension, len(self._statements.variables)):
                    raise InputError(f"give one number for each of {', '.join(self._statements.coordinates)}")
                locus = point_locus(place, self._dimension, self._time)
                region = int(locate(self._layout, self._time, locus(1, fixed_draw).points)[0])
                if region < 0:
                    raise InputError(f"{entry.at} lies outside the domain; move it")
            scope = self._statements.scopes[region]
            conditions = self._statements.conditions(entry.conditions, f"points[{index}].conditions", scope)
            yield Part(f"point_{index}", "point", (Side(region, region),), conditions, locus)

    def _data(self, data: Measurements | None) -> Iterator[Part]:
        if data is None:
            return
        regions = locate(self._layout, self._time, data.points)
        for outside in data.points[regions < 0][:1]:
            point = describe_point(self._statements.variables, outside)
            raise InputError(f"data: the reading at {point} lies outside the domain; check its units")
        for region in self._regions:
            for unknown, name in enumerate(self._statements.unknowns):
                rows = (regions == region) & np.isfinite(data.values[:, unknown])
                if rows.any():
                    cloud = finite_cloud(data.points[rows], self._dimension, data.values[rows, unknown, None])
                    fit = Condition(
                        "data", f"{name} = its readings", self._statements.field(unknown, region) - MEASURED
                    )
                    yield self._part(f"data_{name}", "data", region, (fit,), partial(whole, cloud))
