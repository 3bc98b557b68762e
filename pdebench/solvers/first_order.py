"""The optax optimizers that need only gradients."""

from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from pydantic import PositiveFloat, PositiveInt

from pdebench.errors import InputError
from pdebench.plug_ins import PlugIn, plug_in
from pdebench.schema import Schema, validated
from pdebench.settings import Settings

_LBFGS_MEMORY = 30


class FirstOrderOptions(Schema):
    """A null leaves the choice to the method."""

    rate: PositiveFloat | None = None
    decay: PositiveFloat | None = None  # the last rate as a share of the first, along a cosine
    steps: PositiveInt | None = None
    batch: PositiveInt | None = None

    def filled(self, **defaults: Any) -> FirstOrderOptions:
        return self.model_copy(update={k: v for k, v in defaults.items() if getattr(self, k) is None})


class Optimizer(NamedTuple):
    """The one that the settings choose."""

    name: str | None  # of a built-in one
    options: FirstOrderOptions
    own: PlugIn | None

    @classmethod
    def of(cls, settings: Settings) -> Optimizer:
        choice, own = settings.optimizer, plug_in(settings, "optimizer")
        options = validated(FirstOrderOptions, own.runner_options if own else choice.model_extra, "optimizer")
        return cls(None if own else choice.name, options, own)

    def transformation(
        self, options: FirstOrderOptions, weights: Any
    ) -> optax.GradientTransformationExtraArgs:
        """`options` are the filled ones. Its update takes `value`, `grad` and `value_fn` too."""
        if self.own:
            return _checked(self.own, weights)
        if self.name == "lbfgs":
            return optax.lbfgs(memory_size=_LBFGS_MEMORY)
        assert self.name and options.rate and options.steps, "the method fills the options first"
        schedule = optax.cosine_decay_schedule(options.rate, options.steps, alpha=options.decay or 1.0)
        return optax.with_extra_args_support(getattr(optax, self.name)(schedule))


def _checked(own: PlugIn, weights: Any) -> optax.GradientTransformationExtraArgs:
    if not isinstance(made := own(), optax.GradientTransformation):
        raise InputError(f"{own.label} must return an optax transformation, but gave a {type(made).__name__}")
    optimizer = optax.with_extra_args_support(made)

    def step(weights: Any) -> Any:
        value, gradient = jax.value_and_grad(optax.tree.norm)(weights)
        state = optimizer.init(weights)
        return optimizer.update(
            gradient, state, weights, value=value, grad=gradient, value_fn=optax.tree.norm
        )

    with own.blamed("cannot take a step"):
        jax.eval_shape(step, weights)
    return optimizer


def pack_state(tree: Any) -> list[np.ndarray]:
    """Any JAX tree as a list of arrays, for a checkpoint."""
    return [np.asarray(leaf) for leaf in jax.tree.leaves(tree)]


def unpack_state(like: Any, arrays: list[np.ndarray]) -> Any:
    return jax.tree.unflatten(jax.tree.structure(like), arrays)
