"""Dense layers, each after the first added to its own input."""

from pdebench.formulas.jets import Jet, add
from pdebench.networks.layers import Algebra, Layer
from pdebench.networks.mlp import Mlp


class Resnet(Mlp):
    def forward(self, algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet:
        jet = algebra.dense(layers[0], jet)
        for layer in layers[1:-1]:
            jet = add(jet, algebra.dense(layer, jet))
        return algebra.affine(layers[-1], jet)
