"""A deep network's weighted residuals as JAX functions, formulas included."""

from collections import defaultdict
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Units, physical
from pdebench.assembly.system import Block
from pdebench.formulas.symbolic import evaluate
from pdebench.networks.deep import DeepModel, side_by_side_rows

Variables = tuple[list[Any], Any]  # each network's weights, and the inferred constants


class Table(NamedTuple):
    """A block's arrays. The first axis of each runs over the points."""

    points: Any
    weights: Any
    known: list[Any]

    @classmethod
    def of(cls, block: Block) -> Table:
        return cls(block.points, block.weights.T, list(block.known.values()))

    def filled(self, multiple: int) -> Table:
        """With points of weight zero, up to a multiple of this number."""
        count = len(self.points)
        rows = np.arange(count + -count % multiple)
        longer = jax.tree.map(lambda column: column[rows % count], self)
        return longer._replace(weights=longer.weights * (rows < count)[:, None])


def unit_arrays(units: Units) -> tuple[Any, Any, Any]:
    return units.offsets, units.scales, units.constants


class Program:
    def __init__(self, equations: Equations, model: DeepModel) -> None:
        self.equations, self.model = equations, model
        self.size = model.size + len(equations.problem.guesses)
        self.compiled_rows, self.compiled_gradients = jax.jit(self.rows), jax.jit(self._gradients_by_span)

    def variables(self, parameters: Any) -> Variables:
        model = self.model
        weights = [own.weights(parameters[model.columns(copy)]) for copy, own in enumerate(model.networks)]
        return weights, parameters[model.size :]

    def span(self, terms: Terms) -> slice:
        """The parameters that a part's residuals may depend on."""
        copies = {self.model.copy_of(side.region) for side in terms.part.sides}
        is_narrow = len(copies) == 1 and self.size == self.model.size
        return self.model.columns(copies.pop()) if is_narrow else slice(0, self.size)

    def residuals(self, terms: Terms, variables: Variables, units: Any, table: Table) -> Any:
        """[points, conditions]"""
        (weights, constants), (offsets, scales, sizes) = variables, units
        space, model, jets = self.equations.space_of([terms]), self.model, []
        for _, region, shift in terms.part.sides:
            outputs = model.jets(region, space, weights[model.copy_of(region)], table.points + shift)
            jets.append(physical(outputs, offsets[region], scales[region]))
        values = dict(zip(terms.known, table.known, strict=True)) | terms.varying(
            space, jets, constants * sizes
        )
        return table.weights * jnp.stack(evaluate(terms.residuals, values, jnp), axis=1)

    def rows(self, parameters: Any, units: Any, tables: list[Table]) -> Any:
        variables, pairs = self.variables(parameters), zip(self.equations.terms, tables, strict=True)
        return jnp.concatenate([self.residuals(terms, variables, units, own).ravel() for terms, own in pairs])

    def gradients(self, parameters: Any, units: Any, tables: list[Table]) -> Any:
        """[rows, parameters]"""
        pairs = zip(self.equations.terms, tables, strict=True)
        return jnp.concatenate([self._gradients(terms, parameters, units, own) for terms, own in pairs])

    def _gradients(self, terms: Terms, parameters: Any, units: Any, table: Table) -> Any:
        """One point's residuals depend on one point, so a reverse pass for each gives the Jacobian."""
        one_point = jax.jacrev(lambda variables, own: self.residuals(terms, variables, units, own))
        singles = jax.tree.map(lambda column: column[:, None], table)
        parts = jax.vmap(one_point, (None, 0))(self.variables(parameters), singles)
        return side_by_side_rows(parts, table.weights.size)

    def _gradients_by_span(self, parameters: Any, units: Any, tables: list[Table]) -> dict[Any, Any]:
        """Without the columns that are zero."""
        blocks = defaultdict(list)
        for terms, table in zip(self.equations.terms, tables, strict=True):
            span = self.span(terms)
            blocks[span.start, span.stop].append(self._gradients(terms, parameters, units, table)[:, span])
        return {span: jnp.concatenate(own) for span, own in blocks.items()}
