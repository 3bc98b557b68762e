"""The optax optimizers that need only gradients."""

from typing import Any

import jax
import numpy as np
import optax
from pydantic import PositiveFloat, PositiveInt

from pdebench.schema import Schema


class FirstOrderOptions(Schema):
    """A null leaves the choice to the method."""

    rate: PositiveFloat | None = None
    decay: PositiveFloat | None = None  # the last rate as a share of the first, along a cosine
    steps: PositiveInt | None = None
    batch: PositiveInt | None = None

    def filled(self, **defaults: Any) -> "FirstOrderOptions":
        return self.model_copy(update={k: v for k, v in defaults.items() if getattr(self, k) is None})


def transformation(name: str, options: FirstOrderOptions) -> optax.GradientTransformation:
    assert options.rate and options.steps, "the method fills the options first"
    schedule = optax.cosine_decay_schedule(options.rate, options.steps, alpha=options.decay or 1.0)
    return getattr(optax, name)(schedule)


def pack_state(tree: Any) -> list[np.ndarray]:
    """Any JAX tree as a list of arrays, for a checkpoint."""
    return [np.asarray(leaf) for leaf in jax.tree.leaves(tree)]


def unpack_state(like: Any, arrays: list[np.ndarray]) -> Any:
    return jax.tree.unflatten(jax.tree.structure(like), arrays)
