import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.bases.families import Polynomials
from pdebench.bases.model import Frame
from pdebench.bases.multipoles import Multipoles
from pdebench.bases.spectral import SpectralModel
from pdebench.collocation.format1 import CornerPoles, RimSources
from pdebench.formulas.jets import JetSpace
from pdebench.networks.built_in import ARCHITECTURES, BuiltIn
from pdebench.networks.deep import DeepModel
from pdebench.networks.derivatives import jets_of
from pdebench.networks.layers import ACTIVATIONS
from pdebench.networks.tangent import Tangent

pytestmark = pytest.mark.usefixtures("x64")


def frames(dimension, regions=1):
    return (Frame(np.full(dimension, 1.5), np.linspace(0.5, 0.7, dimension)),) * regions


def network(name, activation="tanh", per_region=False, regions=2):
    options = {"width": 4, "depth": 3, "gain": 1, "per_region": per_region, "grow": True}
    architecture = ARCHITECTURES[name](**options, **({"scales": (1, 2)} if name == "msfn" else {}))
    one = BuiltIn(name, architecture, activation, 2 if per_region else 1 + regions, 2)
    return DeepModel((one,) * (regions if per_region else 1), frames(2, regions), 2)


def spectral(family, dimension):
    return SpectralModel(((Polynomials((2,) * dimension), family),), frames(dimension), 2)


POLES = {
    "point": (0.9, 0.8),
    "direction": (-0.6, -0.8),
    "nearest": 1e-3,
    "farthest": 0.5,
    "angle": 1.5 * np.pi,
}
MODELS = {
    **{name: network(name) for name in ARCHITECTURES},
    **{activation: network("mlp", activation) for activation in ACTIVATIONS},
    "tangent": DeepModel((Tangent(network("densenet", "silu").networks[0]),), frames(2, 2), 2),
    "polynomials in 1-D": spectral(Polynomials((9,)), 1),
    "polynomials in 4-D": spectral(Polynomials((3, 4, 2, 3)), 4),
    "multipoles in 2-D": spectral(Multipoles((3, 2), (0.5, 0.6), 0.4), 2),
    "multipoles in 3-D": spectral(Multipoles((3, 2), (0.5, 0.6, 0.7), 0.4), 3),
    "diffusion layer": spectral(DiffusionLayer((3, 2, 1), 0, 1.2, 0.3), 2),
    "narrow source": spectral(Multipoles((2, 3), (1.5, 1.4, 1.6), 0.3, True), 3),
    "rim sources": spectral(RimSources((1, 1), (0.0, 0.5, 3.0, 1.0, 2.0, 2.5), 2, 1.5), 2),
    "poles in time": spectral(CornerPoles((3, 1, 2), **POLES), 3),
}


def somewhere(model):
    rng, dimension = np.random.default_rng(0), len(model.frames[0].center)
    return 0.5 * rng.normal(size=model.columns(0).stop), rng.uniform(1.1, 1.9, (3, dimension))


@pytest.mark.parametrize("name", MODELS)
def test_each_derivative_is_the_slope_of_the_one_below(name):
    model = MODELS[name]
    parameters, points = somewhere(model)
    dimension = points.shape[1]
    space = JetSpace.covering([(4, *[0] * (dimension - 1)), (2, 1, 1, 0)[:dimension]], dimension)
    jets = model.jets_at(0, space, parameters, points)
    np.testing.assert_allclose(jets[:, 0], model.values(0, parameters, points, np), atol=1e-12)
    for channel, orders in list(enumerate(space.indices))[1:]:
        unit = np.eye(dimension, dtype=int)[np.flatnonzero(orders)[-1]]
        below = space.indices.index(tuple(orders - unit))
        ahead, behind = (
            model.jets_at(0, space, parameters, points + h * unit)[:, below] for h in (1e-6, -1e-6)
        )
        np.testing.assert_allclose(
            jets[:, channel], (ahead - behind) / 2e-6, atol=1e-6 * (1 + np.abs(jets[:, channel]).max())
        )


@pytest.mark.parametrize("name", ["msfn", "tangent", "multipoles in 3-D", "poles in time"])
def test_jax_differentiates_the_values_to_the_same_gradient(name):
    model = MODELS[name]
    parameters, points = somewhere(model)
    space = JetSpace.covering([(1, 0, 0)[: points.shape[1]]], points.shape[1])
    gradient = jax.jit(jax.grad(lambda at: model.values(0, parameters, at, jnp)[:, 1].sum()))(points)
    np.testing.assert_allclose(
        gradient[:, 0], model.jets_at(0, space, parameters, points)[:, 1, 1], rtol=1e-10
    )


@pytest.mark.parametrize("name", ["resnet", "multipoles in 2-D"])
def test_pullback_is_the_gradient_in_the_parameters(name):
    model, rng, space = MODELS[name], np.random.default_rng(1), JetSpace.covering([(2, 0), (1, 1)], 2)
    parameters, points = somewhere(model)
    bound, cotangents, move = (
        model.bind(0, space, points),
        rng.normal(size=(2, len(space), 2)),
        rng.normal(size=len(parameters)),
    )
    change = (bound.jets(parameters + 1e-6 * move) - bound.jets(parameters - 1e-6 * move)) / 2e-6
    expected = (change[1:] * cotangents).sum(axis=(1, 2))
    np.testing.assert_allclose(
        bound.pullback(parameters, slice(1, 3), cotangents) @ move, expected, rtol=1e-6
    )


@pytest.mark.parametrize("wanted", [[(8, 0), (0, 1)], [(4, 2), (2, 4)], [(2, 0), (0, 2), (1, 1)]])
def test_derivatives_of_any_order_are_those_of_the_closed_form(wanted):
    space, rates, point = JetSpace.covering(wanted, 2), np.array([0.7, -1.3, 2]), np.array([0.2, 0.4, 1])
    jets = jax.jit(lambda at: jets_of(lambda x: jnp.exp(rates @ x)[None], space, at))(point)
    expected = np.exp(rates @ point) * np.prod(rates[:2] ** np.array(space.indices), axis=1)
    np.testing.assert_allclose(jets[:, 0], expected, rtol=1e-10)


def test_a_tangent_model_is_the_network_to_first_order():
    model, rng = network("msfn", per_region=True), np.random.default_rng(2)
    origin, move, points = model.drawn(rng)[1], rng.normal(size=model.size), somewhere(model)[1]
    tangent, both = model.along_tangent(origin, move)

    def at(parameters):
        return model.values(1, parameters[model.columns(1)], points, np)

    expected = at(origin) + (at(origin + 1e-6 * move) - at(origin - 1e-6 * move)) / 2e-6
    np.testing.assert_allclose(
        tangent.values(1, both[tangent.columns(1)], points, np),
        expected,
        atol=1e-7,
    )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_output_layer_is_found_by_its_linearity(name):
    model = network(name, "silu")
    inputs, outputs = model.networks[0].shapes[-1]
    assert np.flatnonzero(model.is_output).tolist() == [*range(model.size)][-(inputs + 1) * outputs :]


@pytest.mark.parametrize("dimension", [2, 3])
def test_multipoles_are_harmonic_and_independent(dimension):
    family, space = (
        Multipoles((4, 0), (0.0,) * dimension, 0.4),
        JetSpace.covering(2 * np.eye(dimension, dtype=int), dimension),
    )
    table = family.tables(
        space, np.random.default_rng(3).normal(size=(99, dimension)) + 2, frames(dimension)[0], np
    )[0]
    laplacian = sum(part for part, orders in zip(table, space.indices, strict=True) if sum(orders) == 2)
    assert np.abs(laplacian).max() < 1e-10 * np.abs(table[-1]).max()
    assert np.linalg.matrix_rank(table[0]) == table[0].shape[1] == len(family.indices)


@pytest.mark.parametrize("name", ARCHITECTURES)
@pytest.mark.parametrize("per_region", [False, True])
def test_widening_keeps_the_function(name, per_region):
    model, rng = network(name, per_region=per_region, regions=3), np.random.default_rng(4)
    parameters, points = model.drawn(rng)[1], somewhere(model)[1]
    wider, grown = model.widened(parameters, 7, rng)
    values = [model.values(region, parameters[model.columns(region)], points, np) for region in range(3)]
    for region in range(3):
        np.testing.assert_allclose(
            wider.values(region, grown[wider.columns(region)], points, np), values[region]
        )
    assert np.abs(values[0] - values[1]).min() > 1e-6 < np.abs(values[1] - values[2]).min()


@settings(max_examples=25)
@given(
    st.lists(st.integers(0, 5), min_size=4, max_size=4), st.lists(st.integers(0, 4), min_size=4, max_size=4)
)
def test_a_larger_basis_holds_the_same_function(degrees, rises):
    def model(degrees):
        families = (
            Polynomials(tuple(degrees[:2])),
            Multipoles((degrees[2] + 1, degrees[3]), (0.5, 0.6), 0.4),
        )
        return SpectralModel((families,), frames(2), 2)

    small, large = model(degrees), model([a + b for a, b in zip(degrees, rises, strict=True)])
    parameters, points = somewhere(small)
    carried = small.carried_to(large, parameters)
    np.testing.assert_allclose(
        large.values(0, carried, points, np), small.values(0, parameters, points, np), atol=1e-9
    )
