"""The one training loop: stopping, history and checkpoints for every method."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pdebench.heartbeat import Abandoned, listening
from pdebench.settings import Settings
from pdebench.training.clock import Clock
from pdebench.training.display import Row
from pdebench.training.method import Method, Outcome, State

Ending = Literal["tol", "finished", "max_seconds", "not_finite", "signal"]

_GRACE = 2.0  # the seconds that a step may go on after the run should have stopped
_SILENCE = 2.0  # the seconds after which the last row is shown again
_NO_ROW: Row = {"iteration": 0, "loss": None, "estimated_error": None}


@dataclass
class Checkpoint:
    """All that the loop needs to go on as if it had never stopped."""

    state: State
    history: list[Row] = field(default_factory=list)
    finished: bool = False
    seconds: dict[str, float] | None = None


@dataclass
class _Watch:
    """Listens during a step."""

    stop: threading.Event
    due: float  # when the run should stop
    show_again: Callable[[], None]
    shown: float

    def __call__(self) -> None:
        now = time.perf_counter()
        if self.stop.is_set():
            self.due = min(self.due, now)
        if now >= self.due + _GRACE:
            raise Abandoned
        if now >= self.shown + _SILENCE:
            self.shown = now
            self.show_again()


def train(
    method: Method,
    settings: Settings,
    checkpoint: Checkpoint | None,
    clock: Clock,
    stop: threading.Event,
    save: Callable[[Checkpoint], None],
    show: Callable[[Row], None],
) -> tuple[Outcome, Ending, list[Row]]:
    started = saved = time.perf_counter()
    history = checkpoint.history if checkpoint else []

    def show_again() -> None:
        show((history[-1] if history else _NO_ROW) | {"seconds": clock.seconds()["total"]})

    watch = _Watch(stop, started + (settings.max_seconds or math.inf), show_again, started)
    with clock.solving(), listening(watch):
        current = checkpoint or Checkpoint(method.start(), history)
    while True:
        with clock.solving():
            outcome = _outcome_within_tol(method, current, settings.tol)
        ending = "tol" if outcome else _ending(current, settings, stop, time.perf_counter() - started)
        if ending or time.perf_counter() - saved >= settings.checkpoint_seconds:
            current.seconds = clock.seconds()
            save(current)
            saved = time.perf_counter()
        if ending:
            with clock.solving():
                return outcome or method.finish(current.state), ending, current.history
        with clock.solving(), listening(watch):
            try:
                current.state, progress = method.advance(current.state)
            except Abandoned:  # the run ends with the state before this step
                continue
        current.finished = bool(progress.finished)
        estimate = progress.estimated_error
        current.history.append(
            {
                "iteration": int(progress.iteration),
                "seconds": clock.seconds()["total"],
                "loss": float(progress.loss),
                "estimated_error": None if estimate is None else float(estimate),
                **{name: float(value) for name, value in progress.extra.items()},
            }
        )
        show(current.history[-1])
        watch.shown = time.perf_counter()


def _is_finite(history: list[Row]) -> bool:
    return not history or math.isfinite(history[-1]["loss"] or 0.0)


def _outcome_within_tol(method: Method, current: Checkpoint, tol: float | None) -> Outcome | None:
    """The running estimate only proposes a stop: the final one, which is reported, must agree."""
    estimate = current.history[-1]["estimated_error"] if current.history else None
    if tol is None or estimate is None or not estimate <= tol or not _is_finite(current.history):
        return None
    outcome = method.finish(current.state)
    return outcome if outcome.estimated_error <= tol and not outcome.doubt else None


def _ending(current: Checkpoint, settings: Settings, stop: threading.Event, elapsed: float) -> Ending | None:
    if not _is_finite(current.history):
        return "not_finite"
    if current.finished:
        return "finished"
    if stop.is_set():
        return "signal"
    if settings.max_seconds is not None and elapsed >= settings.max_seconds:
        return "max_seconds"
    return None
