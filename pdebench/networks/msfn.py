"""The multi-scale fusion network: parallel sub-networks, each fed the input at its own scale."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from pdebench.formulas.jets import Jet, add, side_by_side
from pdebench.networks.layers import Algebra, Architecture, Layer, Shape


class Msfn(Architecture):
    scales: Annotated[tuple[PositiveFloat, ...], Field(min_length=1, max_length=16)]

    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        branch = [(inputs, self.width)] * 3 + [(self.width, self.width)] * (self.depth - 1)
        return [*branch * len(self.scales), (self.width * len(self.scales), outputs)]

    def forward(self, algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet:
        count = self.depth + 2
        branches = [
            _fused(
                algebra, layers[k * count :][:count], [None if part is None else scale * part for part in jet]
            )
            for k, scale in enumerate(self.scales)
        ]
        # One linear layer over all the branches is the sum of their outputs with trainable weights.
        return algebra.affine(layers[-1], side_by_side(branches, algebra.xp))


def _fused(algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet:
    """H ← (1 − Z)U + ZV with Z = σ(WH + b), where U and V are two encodings of the input."""
    u, v, hidden = (algebra.dense(layer, jet) for layer in layers[:3])
    gap = add(v, u, sign=-1)
    for layer in layers[3:]:
        hidden = add(u, algebra.space.product(algebra.dense(layer, hidden), gap))
    return hidden
