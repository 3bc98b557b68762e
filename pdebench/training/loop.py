"""The one training loop: stopping, history and checkpoints for every method."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pdebench import memory
from pdebench.heartbeat import Abandoned, listening
from pdebench.settings import Settings
from pdebench.training.clock import Clock
from pdebench.training.display import Row
from pdebench.training.method import Method, Outcome, State

Ending = Literal["tol", "finished", "max_seconds", "memory", "not_finite", "signal"]
CUT_SHORT = ("max_seconds", "memory", "signal")

_GRACE = 2.0  # the seconds that a step may go on after the run should have stopped
_BETWEEN_LOOKS, _SMALL = 0.2, 1e7  # the seconds between looks at the memory, unless more bytes are needed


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
    looked: float  # at the memory
    save_if_due: Callable[[bool], None] = lambda is_urgent: None
    is_out_of_memory: bool = False

    def __call__(self, needed: float) -> None:
        now = time.perf_counter()
        if self.stop.is_set():
            self.due = min(self.due, now)
        self.save_if_due(now >= self.due)  # a kill may follow the signal
        if needed > _SMALL or now >= self.looked + _BETWEEN_LOOKS:
            self.looked, self.is_out_of_memory = now, needed >= memory.available()
        if self.is_out_of_memory or now >= self.due + _GRACE:
            raise Abandoned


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
    watch = _Watch(stop, started + (settings.max_seconds or math.inf), started)
    with clock.solving(), listening(watch):
        current = checkpoint or Checkpoint(method.start())
    is_saved = False

    def save_if_due(is_urgent: bool) -> None:
        nonlocal saved, is_saved
        is_due = is_urgent or time.perf_counter() - saved >= settings.checkpoint_seconds
        if is_due and not is_saved:
            current.seconds = clock.seconds()
            save(current)
            saved, is_saved = time.perf_counter(), True

    watch.save_if_due = save_if_due
    while True:
        with clock.solving():
            outcome = _outcome_within_tol(method, current, settings.tol)
        ending = "tol" if outcome else _ending(current, settings, watch, time.perf_counter() - started)
        save_if_due(ending is not None)
        if ending:
            with clock.solving():
                return outcome or method.finish(current.state), ending, current.history
        with clock.solving(), listening(watch):
            try:
                current.state, progress = method.advance(current.state)
            except Abandoned:  # the run ends with the state before this step
                continue
            except (MemoryError, RuntimeError) as error:
                if not memory.has_run_out(error):
                    raise
                watch.is_out_of_memory = True
                continue
        current.finished, is_saved = bool(progress.finished), False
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


def _is_finite(history: list[Row]) -> bool:
    return not history or math.isfinite(history[-1]["loss"] or 0.0)


def _outcome_within_tol(method: Method, current: Checkpoint, tol: float | None) -> Outcome | None:
    """The running estimate only proposes a stop: the final one, which is reported, must agree."""
    estimate = current.history[-1]["estimated_error"] if current.history else None
    if tol is None or estimate is None or not estimate <= tol or not _is_finite(current.history):
        return None
    outcome = method.finish(current.state)
    return outcome if outcome.estimated_error <= tol and not outcome.doubt else None


def _ending(current: Checkpoint, settings: Settings, watch: _Watch, elapsed: float) -> Ending | None:
    if not _is_finite(current.history):
        return "not_finite"
    if current.finished:
        return "finished"
    if watch.stop.is_set():
        return "signal"
    if watch.is_out_of_memory:
        return "memory"
    if settings.max_seconds is not None and elapsed >= settings.max_seconds:
        return "max_seconds"
    return None
