"""One path's estimate of u(0, start), given a network's guess of u and of its gradient.

The driver is linearised about the guess. Its slope in ∇u steers the path (Girsanov) and its slope in u
discounts, so the mean of the estimate is one Newton step from the guess: errors of the guess enter it at
second order only, and not at all for a linear driver. The guess also hedges the path's noise.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.lax import stop_gradient

from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.steppers import Stepper


class Guess(NamedTuple):
    """Half the Hessian of u is taken to be diag(bend) + ridge ∇u ∇uᵀ."""

    value: Any
    gradient: Any
    bend: Any = 0.0
    ridge: Any = 0.0


class Node(NamedTuple):
    t: Any
    x: Any
    guess: Guess
    driver: Any
    rate: Any  # ∂f/∂u
    steering: Any  # ∂f/∂∇u


class Record(NamedTuple):
    """One step: Y before it is growth * (Y after it) + income - hedge - convexity."""

    value: Any  # the guess before the step
    growth: Any
    income: Any
    hedge: Any  # Z·dW
    convexity: Any  # the next term of Itô's expansion; its mean is zero too


def finite(values: Any) -> Any:
    """A slope at a kink or a singular point is taken as zero."""
    return jnp.where(jnp.isfinite(values), values, 0)


@dataclass(frozen=True)
class Walker:
    """Works on one path. Derivatives reach the weights through `value`, `hedge` and `convexity` alone."""

    problem: BsdeProblem
    stepper: Stepper
    # (weights, t, x, the value that the equation for Y carries to this point; None at the start)
    guess: Callable[[Any, Any, Any, Any], Guess]
    greatest_rate: float = math.inf  # below ∂f/∂u, the step is no longer quite Newton's

    def start(self, weights: Any) -> Node:
        t, x = jnp.asarray(self.problem.time[0], float), jnp.asarray(self.problem.start, float)
        return self._node(t, x, self.guess(weights, t, x, None))

    def walk(self, weights: Any, node: Node, times: Any, increments: Any) -> tuple[Node, Record]:
        # Storing every step's intermediates for the gradient overflows the cache; recomputing them is faster.
        step = jax.checkpoint(lambda node, inputs: self._step(weights, node, *inputs), prevent_cse=False)
        return jax.lax.scan(step, node, (times, increments))

    def _node(self, t: Any, x: Any, guess: Guess) -> Node:
        value, gradient = stop_gradient((guess.value, guess.gradient))
        driver, (rate, steering) = jax.value_and_grad(self.problem.driver, (2, 3))(t, x, value, gradient)
        guess = jax.tree.map(lambda part: jnp.asarray(part, float), guess)
        return Node(t, x, guess, driver, jnp.minimum(finite(rate), self.greatest_rate), finite(steering))

    def _step(self, weights: Any, node: Node, t: Any, increments: Any) -> tuple[Node, Record]:
        problem, h, guess = self.problem, t - node.t, node.guess
        push = 0.5 * h * node.steering  # half before the step and half after it: second order
        x = self.stepper.step(node.t, node.x + push, h, increments) + push

        noise = problem.noise(node.t, node.x, increments)
        hedge, gradient = jnp.sum(guess.gradient * noise), stop_gradient(guess.gradient)
        convexity = jnp.sum(guess.bend * (noise**2 - h * problem.variance(node.t, node.x)))
        convexity += guess.ridge * (
            stop_gradient(hedge) ** 2 - h * jnp.sum(problem.to_z(node.t, node.x, gradient) ** 2)
        )

        cost = node.driver - jnp.sum(node.steering * gradient)
        ahead = self.guess(weights, t, x, stop_gradient(guess.value - h * cost + hedge))
        terminal, slope = jax.value_and_grad(problem.terminal)(x)
        at_end = t >= problem.time[1]
        ahead = ahead._replace(
            value=jnp.where(at_end, terminal, ahead.value),
            gradient=jnp.where(at_end, finite(slope), ahead.gradient),
        )
        after = self._node(t, x, ahead)

        # The trapezoid rule for f - steering·∇u, with the part that is linear in u left implicit.
        later_cost = after.driver - jnp.sum(node.steering * ahead.gradient)
        income = stop_gradient(
            0.5 * h * (cost - node.rate * guess.value + later_cost - after.rate * ahead.value)
        )
        terms = (1 + 0.5 * h * after.rate, income, hedge, convexity)
        return after, Record(guess.value, *(term / (1 - 0.5 * h * node.rate) for term in terms))


def returns(terminal: Any, growth: Any, gains: Any) -> Any:
    """Y before each step, worked back from its terminal value. The first axis is time."""

    def back(later: Any, step: tuple[Any, Any]) -> tuple[Any, Any]:
        return (step[0] * later + step[1],) * 2

    return jax.lax.scan(back, terminal, (growth, gains), reverse=True)[1]
