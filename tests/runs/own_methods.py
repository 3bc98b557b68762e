"""What a researcher might bring, and what they might get wrong."""

import jax
import jax.numpy as jnp
import numpy as np


def fourier(inputs, outputs, key, width=8, activation="tanh"):
    """Its frequencies are random constants in a closure, and its weights are in single precision."""
    keys = jax.random.split(key, 3)
    frequencies, sigma = jax.random.normal(keys[0], (inputs, 4)), getattr(jax.nn, activation)
    first = jax.random.normal(keys[1], (8, width), jnp.float32) / 3
    weights = {
        "first": first,
        "last": jax.random.normal(keys[2], (width, outputs)) / 10,
        "bias": np.zeros(outputs),
    }

    def apply(weights, x):
        features = jnp.concatenate([jnp.sin(x @ frequencies), jnp.cos(x @ frequencies)])
        return sigma(features @ weights["first"]) @ weights["last"] + weights["bias"]

    return weights, apply


def spoilt(inputs, outputs, key, fault):
    weights, apply = fourier(inputs, outputs, key)
    return weights, {
        "scalar": lambda w, x: apply(w, x)[0],
        "wide": lambda w, x: jnp.tile(apply(w, x), 2),
        "numpy": lambda w, x: apply(w, np.tanh(x)),
        "kink": lambda w, x: apply(w, x) + 0.1 * jnp.abs(x[0] - 0.3),
        "detached": lambda w, x: apply(w, x) + jax.lax.stop_gradient(x[0]) ** 2,
        "rounded": lambda w, x: apply(w, jnp.round(x, 2)),
        "nan": lambda w, x: apply(w, jnp.sqrt(x)),
    }[fault]


def stratified(stretch=1):
    def draw(rng, count, dimension):
        strata = rng.permuted(np.tile(np.arange(count), (dimension, 1)), axis=1).T
        return stretch * (strata + rng.random((count, dimension))) / count

    return draw
