"""A plain stack of dense layers."""

from pdebench.formulas.jets import Jet
from pdebench.networks.layers import Algebra, Architecture, Layer, Shape


class Mlp(Architecture):
    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        return [(inputs, self.width), *[(self.width, self.width)] * (self.depth - 1), (self.width, outputs)]

    def forward(self, algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet:
        for layer in layers[:-1]:
            jet = algebra.dense(layer, jet)
        return algebra.affine(layers[-1], jet)
