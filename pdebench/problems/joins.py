"""The parts that have two sides: interfaces between regions, and the seams of periodic domains."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.formulas.scope import InterfaceScope, SymbolicScope
from pdebench.formulas.symbolic import symbol
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.layout import Layout
from pdebench.problems.loci import Span, through
from pdebench.problems.problem import (
    Condition,
    Part,
    Side,
    highest_orders,
    locate,
)
from pdebench.problems.selection import BoundarySelection
from pdebench.problems.statements import Statements


class Joins:
    def __init__(
        self,
        statements: Statements,
        layout: Layout,
        time: Span,
        selection: BoundarySelection,
        interiors: list[Part],
    ) -> None:
        self._statements, self._keys, self._layout, self._time = statements, statements.keys, layout, time
        self._selection, self._interiors = selection, interiors
        self._names, self._dimension = list(statements.regions), len(statements.coordinates)

    def _across(self, pair: tuple[int, int], scopes: list[SymbolicScope]) -> tuple[Condition, ...]:
        """The conditions between two regions that touch, with the normal from the first into the second."""
        names = [self._names[region] for region in pair]
        entries = list(enumerate(self._keys.interfaces))
        chosen = [(k, entry) for k, entry in entries if {*(entry.between or ())} == {*names}]
        chosen = chosen or [(k, entry) for k, entry in entries if entry.between is None]
        conditions: tuple[Condition, ...] = ()
        for index, entry in chosen:
            forward = entry.between[0] == names[0] if entry.between else pair[0] < pair[1]
            scope = (
                InterfaceScope(scopes[0], scopes[1])
                if forward
                else InterfaceScope(scopes[1], scopes[0], sign=-1)
            )
            conditions += self._statements.conditions(
                entry.conditions, f"interfaces[{index}].conditions", scope
            )
        orders = [
            highest_orders(self._interiors[r].conditions, slice(self._dimension)).values() for r in pair
        ]
        needed = min(sum(order for order in side if order > 1) for side in orders)
        if not chosen or 0 < len(conditions) < needed:
            raise InputError(
                f"interfaces: regions '{names[0]}' and '{names[1]}' touch, with {len(conditions)} interface "
                f"condition(s) where {needed or 'some'} are needed; for example jump(u) = 0 and "
                "jump(k*dn(u)) = 0"
            )
        return conditions

    def interfaces(self) -> Iterator[Part]:
        touching = self._layout.touching()
        for index, entry in enumerate(self._keys.interfaces):
            with located(f"interfaces[{index}]"):
                for name in {*(entry.between or ())} - {*self._names}:
                    raise InputError(f"no region is named '{name}'. {suggestion(name, self._keys.regions)}")
                pair = tuple(sorted(map(self._names.index, entry.between or ())))
                if not (self._keys.periodic or (pair in touching if pair else touching)):
                    which = " and ".join(entry.between or ["the regions"])
                    raise InputError(f"{which} do not touch; correct 'regions', or remove the entry")
        for pair in touching:
            conditions = self._across(pair, [self._statements.scopes[region] for region in pair])
            name = "_".join(["interface", *(self._names[region] for region in pair)])
            locus = through(self._time, partial(self._layout.interface, *pair))
            yield Part(name, "interface", tuple(Side(region, region) for region in pair), conditions, locus)

    def periodic(self) -> Iterator[Part]:
        """Each point of the lower face is joined to its image on the upper one."""
        domain = self._layout.domain
        for axis, face in self._selection.seams.items():
            name = self._statements.coordinates[axis]
            shift = np.eye(len(self._statements.variables))[axis] * (domain.upper - domain.lower)[axis]
            joined = False
            for region in range(len(self._names)):
                lower_face = self._selection.locus(region, face, self._time)(512, fixed_draw).points
                for image in np.unique(locate(self._layout, self._time, lower_face + shift)):
                    if image < 0:
                        raise InputError(f"periodic: the two ends of the domain in {name} differ in shape")
                    joined = True
                    yield self._seam(axis, shift, (region, int(image)))
            if not joined:
                raise InputError(f"periodic: the domain has no flat ends in {name} to join")

    def _seam(self, axis: int, shift: np.ndarray, pair: tuple[int, int]) -> Part:
        (region, image), statements = pair, self._statements
        name, on_face = statements.coordinates[axis], self._selection.keep(self._selection.seams[axis])
        assert on_face is not None
        if region == image:
            tag = len(self._names) + image
            # Matching the derivatives below the equations' order makes all the others match.
            orders = highest_orders(self._interiors[region].conditions, slice(axis, axis + 1))
            steps = np.eye(len(shift), dtype=int)[axis]
            conditions = tuple(
                Condition(
                    "periodic",
                    f"{statements.unknowns[u]}_{name * k}".rstrip("_") + f" matches across {name}",
                    statements.field(u, tag, (k * steps).tolist())
                    - statements.field(u, region, (k * steps).tolist()),
                )
                for u, order in orders.items()
                for k in range(order)
            )
        else:
            tag, beyond = image, statements.scope(image, **{name: symbol(name) + shift[axis]})
            conditions = self._across(pair, [statements.scopes[region], beyond])

        def keep(points: np.ndarray, names: np.ndarray) -> np.ndarray:
            return on_face(points, names) & (self._layout.locate(points + shift[: self._dimension]) == image)

        locus = through(self._time, partial(self._layout.boundary, region, keep=keep))
        sides = Side(region, region), Side(tag, image, shift)
        title = statements.part_name(f"periodic_{name}", region)
        return Part(title, "periodic", sides, conditions, locus, keep)
