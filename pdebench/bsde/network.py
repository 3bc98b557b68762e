"""What the method asks of a network."""

from abc import ABC, abstractmethod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.pilot import Scales
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.steppers import Stepper
from pdebench.bsde.walk import Guess, Walker

# "trained" is what the optimizer moves; "tracked" is what the loss function itself updates.
Weights = dict[str, Any]


class Network(ABC):
    steps: int  # in time, during training
    step_cost: float  # of one step of one path, in about nanoseconds; it sizes budgets without a clock
    optimizer_defaults: dict[str, Any]
    averages: bool  # the answer is the mean over fresh paths, not the network's own value at the start

    def __init__(self, problem: BsdeProblem, stepper: Stepper, scales: Scales, activation: str) -> None:
        self.problem, self.stepper, self.scales = problem, stepper, scales
        self.activation = getattr(jnp if activation == "sin" else jax.nn, activation)
        self.walker = Walker(problem, stepper, self.guess)

    @abstractmethod
    def new_weights(self, rng: np.random.Generator) -> Weights: ...

    @abstractmethod
    def guess(self, weights: Weights, t: Any, x: Any, carried: Any) -> Guess: ...

    @abstractmethod
    def objective(self, weights: Weights, normals: Any, uniforms: Any) -> tuple[Any, tuple[Any, Any, Any]]:
        """What to minimise, then the mean square mismatch, the value at the start and the new "tracked".

        `normals` has the axes [step, path, dimension], and `uniforms` has one number for each path.
        """
