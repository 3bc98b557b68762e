"""Dense layers that all feed the output, from the inputs and their squares.

With the squares one unit can have closed level sets, as solutions round an inclusion or a source do.
"""

from pdebench.formulas.jets import Jet, side_by_side
from pdebench.networks.layers import Algebra, Architecture, Layer, Shape


class Densenet(Architecture):
    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        hidden = [(self.width, self.width)] * (self.depth - 1)
        return [(2 * inputs, self.width), *hidden, (self.depth * self.width, outputs)]

    def forward(self, algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet:
        hidden = [side_by_side([jet, algebra.space.product(jet, jet)], algebra.xp)]
        for layer in layers[:-1]:
            hidden.append(algebra.dense(layer, hidden[-1]))
        return algebra.affine(layers[-1], side_by_side(hidden[1:], algebra.xp))
