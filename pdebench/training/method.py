"""What a solution method offers to the training loop."""

from dataclasses import dataclass, field
from typing import Any, Protocol

# Nested dicts (with string keys) and lists of arrays and JSON scalars: it can be saved without pickle.
State = dict[str, Any]


@dataclass(frozen=True)
class Progress:
    """One row of the history."""

    iteration: int
    loss: float
    estimated_error: float | None = None  # of the answer that `finish` would give now
    finished: bool = False
    extra: dict[str, float] = field(default_factory=dict)  # further columns


@dataclass(frozen=True)
class Outcome:
    """The best answer so far, and how far to trust it."""

    solution: State  # the method's `restore` makes a solution of it
    estimated_error: float
    at_rounding_level: bool = False
    doubt: str | None = None  # why the answer cannot be vouched for, and what to try
    is_blank: bool = False  # the solution only holds the place of one, and is not scored
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # entries of result.json
    figures: State = field(default_factory=dict)  # what only the plots need


class Method(Protocol):
    """`advance` depends on nothing but the state, so a resumed run repeats an unbroken one."""

    def start(self) -> State:
        """Gives a state even if its work is abandoned."""
        ...

    def advance(self, state: State) -> tuple[State, Progress]:
        """Do about a second's work at most, where the work can be divided. `state` is left as it is.

        Longer work calls `heartbeat.beat`, at which the loop may abandon the step.
        """
        ...

    def finish(self, state: State) -> Outcome:
        """Works on any state, the first included."""
        ...
