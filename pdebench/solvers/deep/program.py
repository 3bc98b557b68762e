"""A deep network's weighted residuals as JAX functions, formulas included."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Units, physical
from pdebench.assembly.system import Block
from pdebench.formulas.symbolic import evaluate
from pdebench.networks.deep import DeepModel, side_by_side_rows
from pdebench.networks.layers import Layer

Variables = tuple[list[list[Layer]], Any]  # each network's layers, and the inferred constants


class Table(NamedTuple):
    """A block's arrays. The first axis of each runs over the points."""

    points: Any
    weights: Any
    known: list[Any]

    @classmethod
    def of(cls, block: Block) -> "Table":
        return cls(block.points, block.weights.T, list(block.known.values()))

    def filled(self, multiple: int) -> "Table":
        """With points of weight zero, up to a multiple of this number."""
        count = len(self.points)
        rows = np.arange(count + -count % multiple)
        longer = jax.tree.map(lambda column: column[rows % count], self)
        return longer._replace(weights=longer.weights * (rows < count)[:, None])


def unit_arrays(units: Units) -> tuple[Any, Any, Any]:
    return units.offsets, units.scales, units.constants


@dataclass(frozen=True, eq=False)
class Program:
    equations: Equations
    model: DeepModel

    def variables(self, parameters: Any) -> Variables:
        model = self.model
        networks = [model.wiring.layers(parameters[model.columns(copy)]) for copy in range(model.copies)]
        return networks, parameters[model.size :]

    def residuals(self, terms: Terms, variables: Variables, units: Any, table: Table) -> Any:
        """[points, conditions]"""
        (networks, constants), (offsets, scales, sizes) = variables, units
        space, model, jets = self.equations.space_of([terms]), self.model, []
        for _, region, shift in terms.part.sides:
            outputs = model.jets(region, space, networks[region % model.copies], table.points + shift, jnp)
            jets.append(physical(outputs, offsets[region], scales[region]))
        values = dict(zip(terms.known, table.known, strict=True)) | terms.varying(
            space, jets, constants * sizes
        )
        return table.weights * jnp.stack(evaluate(terms.residuals, values, jnp), axis=1)

    def rows(self, parameters: Any, units: Any, tables: list[Table]) -> Any:
        variables, pairs = self.variables(parameters), zip(self.equations.terms, tables, strict=True)
        return jnp.concatenate([self.residuals(terms, variables, units, own).ravel() for terms, own in pairs])

    def gradients(self, parameters: Any, units: Any, tables: list[Table]) -> Any:
        """One point's residuals depend on one point, so a reverse pass for each gives the Jacobian."""
        blocks = []
        for terms, table in zip(self.equations.terms, tables, strict=True):
            one_point = jax.jacrev(
                lambda variables, own, terms=terms: self.residuals(terms, variables, units, own)
            )
            singles = jax.tree.map(lambda column: column[:, None], table)
            parts = jax.vmap(one_point, (None, 0))(self.variables(parameters), singles)
            blocks.append(side_by_side_rows(parts, table.weights.size))
        return jnp.concatenate(blocks)
