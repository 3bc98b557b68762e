"""The benchmark's 2-D problems by scimba's JAX backend and its second-order optimizers."""

import jax
import jax.numpy as jnp
import numpy as np
from contest import INTERFACES, POISSON, VISCOSITY, Entry, is_inside, petal_radius, value_of
from scimba_jax.domains.meshless_domains import domains_1d, domains_2d, examples_domains
from scimba_jax.nonlinear_approximation.approximation_spaces.approximation_spaces import ApproximationSpace
from scimba_jax.nonlinear_approximation.integration.monte_carlo import DomainSampler, TensorizedSampler
from scimba_jax.nonlinear_approximation.integration.monte_carlo_time import UniformTimeSampler
from scimba_jax.nonlinear_approximation.networks.mlp import MLP
from scimba_jax.nonlinear_approximation.numerical_solvers.projectors import Projector
from scimba_jax.physical_models.abstract_physical_model import AbstractPhysicalModel
from scimba_jax.physical_models.abstract_residuals import BoundaryResidual, InteriorResidual
from scimba_jax.physical_models.boundary_residuals import DirichletResidual, NeumannResidual
from scimba_jax.physical_models.elliptic_pde.laplacians import LaplacianDirichletND
from scimba_jax.physical_models.temporal_pde.viscous_burgers import ViscousBurgers1D

STEPS_IN_A_CALL = 20


class Exact:
    """The data that a formula gives, in the shapes that scimba wants."""

    def __init__(self, formula):
        self.scalar = lambda point: value_of(formula, jnp, point)

    def value(self, point, normal=None):
        return self.scalar(point)[None]

    def slope(self, point, normal):
        return (jax.grad(self.scalar)(point) @ normal)[None]

    def laplacian(self, point):
        return jnp.trace(jax.hessian(self.scalar)(point))[None]


def train(entry, model, sampler, predict, networks=1, variables="x"):
    """Report whenever the time has grown by a sixth, until the budget is spent."""
    options = dict(entry.setting)
    hidden, points, budget = options.pop("hidden"), options.pop("points"), options.pop("budget")
    resample, key = options.pop("resample", True), jax.random.PRNGKey(entry.seed)
    fields = [(MLP(2, 1, hidden, key=own), "scalar", None) for own in jax.random.split(key, networks)]
    space = ApproximationSpace({"x": 2 if variables == "x" else 1}, fields, model_type=variables)
    projector, reported = Projector(model, space, sampler, **options), 0.0
    while reported < budget:
        following, projector = projector.project_scan(
            key, projector.space, STEPS_IN_A_CALL, *points, resample=resample
        )
        key = following if resample else key  # the key fixes the points
        jax.block_until_ready(projector.best_loss)
        if entry.seconds() >= min(reported * 7 / 6, budget):
            reported = entry.seconds()
            entry.report(lambda places, trained=projector: predict(trained, places))


def poisson(entry):
    exact = Exact(POISSON)
    square = domains_2d.Square2D([(0.0, 1.0)] * 2, is_main_domain=True)
    square.set_boundaries_dict({"value": ["west", "east"], "slope": ["south", "north"]})
    model = LaplacianDirichletND(square, lambda point: -exact.laplacian(point), bc="strong")
    for name, residual, data in [
        ("value", DirichletResidual, exact.value),
        ("slope", NeumannResidual, exact.slope),
    ]:
        model.physical_residuals[name] = residual(model.boundaries[name], model_type="x", f_rhs=data)
    train(entry, model, TensorizedSampler([DomainSampler(square)], model_type="x"), Projector.evaluate)


def flower(entry):
    """A network for each side. The equations outside are divided by the coefficient there."""
    *formulas, contrast = INTERFACES["flower"]
    inner, outer = map(Exact, formulas)

    def within(point):
        return jnp.where(jnp.hypot(*point) < petal_radius(jnp.arctan2(point[1], point[0]), jnp), 1.0, 0.0)[
            None
        ]

    class Equation(InteriorResidual):
        def construct_residual(self, first, second):
            return first.laplacian("x") * (lambda x: within(x)) + second.laplacian("x") * (
                lambda x: 1 - within(x)
            )

    class Wall(BoundaryResidual):
        def construct_residual(self, first, second):
            return second

    class ValueJump(BoundaryResidual):
        def construct_residual(self, first, second):
            return second - first

    class FluxJump(NeumannResidual):
        def construct_residual(self, first, second):
            return super().construct_residual(second - (1 / contrast) * first)

    disc = domains_2d.Disk2D([0.0, 0.0], 1.0, is_main_domain=True)
    disc.add_bc_domain(domains_2d.Circle2D([0.0, 0.0], 1.0, label_str="rim"))
    disc.add_bc_domain(
        examples_domains.PolarCurve2D(lambda angle: petal_radius(angle, jnp), label_str="petals")
    )
    disc.set_boundaries_dict({"wall": ["rim"], "value": ["petals"], "flux": ["petals"]})
    model = AbstractPhysicalModel(disc)
    edges = {
        "wall": (Wall, outer.value),
        "value": (ValueJump, lambda point, normal: outer.value(point) - inner.value(point)),
        "flux": (
            FluxJump,
            lambda point, normal: outer.slope(point, normal) - inner.slope(point, normal) / contrast,
        ),
    }
    model.physical_residuals = {
        disc.get_label(): Equation(
            disc,
            1,
            "x",
            lambda point: jnp.where(within(point), inner.laplacian(point), outer.laplacian(point)),
        ),
        **{name: residual(model.boundaries[name], 1, "x", data) for name, (residual, data) in edges.items()},
    }

    def predict(projector, points):
        return np.where(is_inside(points), *projector.evaluate(points).T)

    train(entry, model, TensorizedSampler([DomainSampler(disc)], model_type="x"), predict, networks=2)


def burgers(entry):
    line = domains_1d.Segment1D((-1.0, 1.0), is_main_domain=True)
    model = ViscousBurgers1D(line, (0.0, 1.0), f_ic_rhs=lambda x: -jnp.sin(jnp.pi * x), sigma=VISCOSITY)
    sampler = TensorizedSampler([UniformTimeSampler((0.0, 1.0)), DomainSampler(line)], model_type="t_x")
    train(
        entry,
        model,
        sampler,
        lambda projector, points: projector.evaluate(points[:, 1:], points[:, :1]),
        variables="t_x",
    )


if __name__ == "__main__":
    run = Entry()
    {"poisson": poisson, "flower": flower, "burgers": burgers}[run.problem](run)
