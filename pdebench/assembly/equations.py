"""A problem's conditions, prepared for evaluation on a model's derivatives."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.bases.model import Frame
from pdebench.constraints.storage import Ansatz
from pdebench.formulas.calculus import derivative
from pdebench.formulas.jets import JetSpace
from pdebench.formulas.symbolic import Expr, Field, evaluate, field, known_terms, leaves, substitute, symbol
from pdebench.geometry.cloud import Cloud
from pdebench.problems.problem import Condition, Part, Problem, Side, with_solution
from pdebench.problems.survey import Survey, survey


class Terms:
    """One part's residuals, and their slopes in the fields and in the inferred constants."""

    def __init__(self, part: Part, problem: Problem) -> None:
        self.part, self._problem = part, problem
        self.constants = [symbol(name) for name in problem.guesses]
        self.residuals = [condition.residual for condition in part.conditions]
        self.fields = leaves(self.residuals, "field")
        self.side_of = {side.tag: index for index, side in enumerate(part.sides)}

    @property
    def block_names(self) -> list[str]:
        count = len(self.residuals)
        return [self.part.name + f"_{index}" * (count > 1) for index in range(count)]

    @cached_property
    def slopes(self) -> list[dict[Expr, Expr]]:
        """For each condition, by field or constant."""
        return [
            {
                leaf: derivative(residual, leaf)
                for leaf in leaves([residual], "field", "symbol")
                if self._varies(leaf)
            }
            for residual in self.residuals
        ]

    def _varies(self, leaf: Expr) -> bool:
        return leaf.operation == "field" or leaf in self.constants

    def is_known(self, expression: Expr) -> bool:
        return not any(map(self._varies, leaves([expression], "field", "symbol")))

    @cached_property
    def known(self) -> list[Expr]:
        """The terms that hold nothing that is trained."""
        roots = [*self.residuals, *(slope for slopes in self.slopes for slope in slopes.values())]
        return [term for term in known_terms(roots, {*self.constants}) if not term.is_constant]

    def known_on(self, cloud: Cloud) -> dict[Expr, Any]:
        """All that does not change in training, computed once."""
        return dict(zip(self.known, evaluate(self.known, self._problem.on(cloud)), strict=True))

    def slopes_at(self, values: dict[Expr, Any]) -> Iterator[tuple[int, Expr, Any]]:
        """Each condition's index with each of its fields and constants, and its slope in that."""
        pairs = [(condition, leaf) for condition, own in enumerate(self.slopes) for leaf in own]
        slopes = evaluate((slope for own in self.slopes for slope in own.values()), values)
        return ((*pair, slope) for pair, slope in zip(pairs, slopes, strict=True))

    def varying(self, space: JetSpace, jets: list[Any], constants: Any) -> dict[Expr, Any]:
        """The values of the fields, from each side's jets, and of the constants."""
        values = dict(zip(self.constants, constants, strict=True))
        for leaf in self.fields:
            unknown, tag, orders, _ = leaf.payload
            values[leaf] = jets[self.side_of[tag]][:, space.indices.index(orders), unknown]
        return values

    def solution_at(self, fit: Fit, points: np.ndarray) -> dict[Expr, Any]:
        """The same from a fit, at points that are used once."""
        space = JetSpace.covering([leaf.payload.orders for leaf in self.fields], points.shape[1])
        jets = [fit.jets_at(side.region, space, points + side.shift) for side in self.part.sides]
        return self.varying(space, jets, fit.constants)


class Equations:
    """With an ansatz, the fields of `terms` are the model's outputs, no longer the unknowns."""

    def __init__(self, problem: Problem, ansatz: Ansatz | None = None) -> None:
        self.problem, self.ansatz = problem, ansatz or {}
        parts = [
            replace(p, conditions=tuple(c for c in p.conditions if not self._holds(p, c)))
            for p in problem.parts
        ]
        self.terms = [self.prepared(part) for part in parts if part.conditions]
        self.space = self.space_of(self.terms)
        self.regions = range(len(problem.region_names))
        boxes = [problem.bounds(region) for region in self.regions]
        self.frames = tuple(Frame((lower + upper) / 2, (upper - lower) / 2) for lower, upper in boxes)
        self.is_linear = not problem.guesses and all(c.is_linear for p in problem.parts for c in p.conditions)

    @cached_property
    def surveys(self) -> list[Survey | None]:
        """By part, the narrow features of its known terms."""
        # A lift and a distance that we made have steep parts, but hide nothing unless the data do.
        if self.ansatz and not self.problem.hard and not any(Equations(self.problem).surveys):
            return [None] * len(self.terms)
        return [survey(self.problem, terms.part, terms.known) for terms in self.terms]

    def _holds(self, part: Part, condition: Condition) -> bool:
        """Whether the ansatz satisfies the condition by construction."""
        fixed = condition.dirichlet if self.ansatz and part.kind == "boundary" else None
        return fixed is not None and (part.sides[0].region, fixed[0]) in self.ansatz

    def space_of(self, terms: Iterable[Terms]) -> JetSpace:
        wanted = [leaf.payload.orders for own in terms for leaf in own.fields]
        return JetSpace.covering(wanted, len(self.problem.variables))

    def prepared(self, part: Part) -> Terms:
        if self.ansatz:
            sides = {side.tag: side for side in part.sides}
            conditions = tuple(
                replace(
                    c,
                    residual=with_solution(
                        c.residual, lambda tag, unknown: self.solution(sides[tag], unknown)
                    ),
                )
                for c in part.conditions
            )
            part = replace(part, conditions=conditions)
        return Terms(part, self.problem)

    def output(self, tag: int, unknown: int) -> Expr:
        variables = self.problem.variables
        return field(Field(unknown, tag, (0,) * len(variables), variables))

    def solution(self, side: Side, unknown: int) -> Expr:
        """An unknown in terms of the model's output."""
        output = self.output(side.tag, unknown)
        if (side.region, unknown) not in self.ansatz:
            return output
        shifts = zip(
            self.problem.symbols, np.broadcast_to(side.shift, len(self.problem.symbols)), strict=True
        )
        moved = {axis: axis + float(shift) for axis, shift in shifts}
        lift, distance = (
            substitute(e, lambda leaf: moved.get(leaf, leaf)) for e in self.ansatz[side.region, unknown]
        )
        return lift + distance * output

    def readout(self, region: int, expressions: Iterable[Expr] | None = None) -> Terms:
        """Terms whose residuals are the values of these expressions, by default the unknowns."""
        if expressions is None:
            expressions = [self.output(region, unknown) for unknown in range(len(self.problem.unknowns))]
        conditions = tuple(Condition("readout", "", expression) for expression in expressions)
        return self.prepared(replace(self.problem.interiors[region], conditions=conditions))
