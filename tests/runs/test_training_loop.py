"""The loop and the verdict, on a method whose error halves at each step."""

import math
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.heartbeat import beat
from pdebench.runs.storage import load_tree, save_tree
from pdebench.runs.verdict import verdict
from pdebench.settings import Settings
from pdebench.training.clock import Clock
from pdebench.training.display import progress_display
from pdebench.training.loop import Checkpoint, train
from pdebench.training.method import Outcome, Progress

CHOICE = {"name": "any", "methods": ["collocation"]}


class Halving:
    def __init__(self, nan_at=None, optimism=1):
        self.nan_at, self.optimism = nan_at, optimism

    def start(self):
        return {"step": 0, "error": np.ones(())}

    def advance(self, state):
        step, error = state["step"] + 1, state["error"] / 2
        loss = math.nan if step == self.nan_at else error**2
        return {"step": step, "error": error}, Progress(step, loss, error / self.optimism, step == 20)

    def finish(self, state):
        return Outcome(state, float(state["error"]))


def run(method, checkpoint=None, save=lambda checkpoint: None, stop_after=None, **settings):
    stop = threading.Event()

    def show(row):
        if row["iteration"] == stop_after:
            stop.set()

    settings = Settings(network=CHOICE, optimizer=CHOICE, sampler=CHOICE, **settings)
    outcome, ending, history = train(
        method, settings, checkpoint, Clock(time.perf_counter()), stop, save, show
    )
    return verdict(outcome, ending, settings.tol)[0], len(history), outcome.estimated_error


def test_endings():
    assert run(Halving()) == ("stopped", 20, 2**-20)
    assert run(Halving(), tol=1e-3) == ("converged", 10, 2**-10)
    assert run(Halving(), tol=1e-9) == ("stopped", 20, 2**-20)
    assert run(Halving(), max_seconds=1e-12) == ("stopped", 0, 1)
    assert run(Halving(), stop_after=3) == ("interrupted", 3, 2**-3)


def test_an_optimistic_running_estimate_does_not_stop_the_run_early():
    assert run(Halving(optimism=8), tol=1e-3) == ("converged", 10, 2**-10)


@pytest.mark.parametrize("step", [1, 10])
def test_nan_is_never_a_success(step):
    assert run(Halving(nan_at=step), tol=1e-3)[:2] == ("failed", step)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "converged"),
        ({"doubt": "no"}, "unreliable"),
        ({"estimated_error": math.inf}, "unreliable"),
        ({"estimated_error": math.nan}, "failed"),
        ({"solution": {"layers": [np.array([1, math.nan])]}}, "failed"),
    ],
)
def test_rounding_level_does_not_outrank_a_fault(changes, status):
    assert (
        verdict(replace(Outcome({}, 1e-15, at_rounding_level=True), **changes), "finished", None)[0] == status
    )


@given(st.sampled_from([None, 1e-3]), st.integers(0, 20))
def test_going_on_from_any_checkpoint_repeats_the_unbroken_run(tmp_path_factory, tol, index):
    saved = []

    def save(checkpoint):
        saved.append(replace(checkpoint, history=list(checkpoint.history)))

    unbroken = run(Halving(), save=save, tol=tol, checkpoint_seconds=0)
    path = tmp_path_factory.getbasetemp() / "checkpoint.npz"
    save_tree(path, vars(saved[index % len(saved)]))
    assert run(Halving(), Checkpoint(**load_tree(path)), tol=tol) == unbroken


def test_nested_compile_spans_count_once():
    clock = Clock(time.perf_counter(), {"total": 0, "compile": 10, "solve": 0})
    for start, end in [(0, 1), (3, 4), (5, 6), (2, 7)]:
        clock._record(start, end)
    assert clock.seconds()["compile"] == 16


class Stalling(Halving):
    """Its fourth step takes a minute on the clock `now`, with a beat every second."""

    def __init__(self, now, at_second):
        super().__init__()
        self.now, self.at_second = now, at_second

    def advance(self, state):
        for _ in range(60 * (state["step"] == 3)):
            self.now[0] += 1
            self.at_second(self.now[0])
            beat()
        return super().advance(state)


@pytest.mark.parametrize(
    ("max_seconds", "signal_at", "ending", "seconds", "steps"),
    [
        (10, None, "max_seconds", 12, 3),
        (None, 10, "signal", 12, 3),
        (59, None, "max_seconds", 60, 4),  # a step that ends within the grace counts
        (None, None, "finished", 60, 20),
    ],
)
def test_a_long_step_is_preceded_by_a_checkpoint_and_is_abandoned_when_overdue(
    monkeypatch, max_seconds, signal_at, ending, seconds, steps
):
    now, stop, saved = [0.0], threading.Event(), []
    for module in ("loop", "clock"):
        monkeypatch.setattr(f"pdebench.training.{module}.time", SimpleNamespace(perf_counter=lambda: now[0]))
    method = Stalling(now, lambda second: second == signal_at and stop.set())
    settings = Settings(network=CHOICE, optimizer=CHOICE, sampler=CHOICE, max_seconds=max_seconds)

    def save(checkpoint):
        saved.append((now[0], checkpoint.state["step"]))

    outcome, ended, history = train(method, settings, None, Clock(0), stop, save, lambda row: None)
    assert (ended, now[0], len(history), outcome.estimated_error) == (ending, seconds, steps, 2**-steps)
    assert (saved[0], saved[-1][1]) == ((5, 3), steps)


def test_progress_goes_on_while_nothing_beats(monkeypatch, capsys):
    monkeypatch.setattr("pdebench.training.display.SECONDS_BETWEEN_LOG_LINES", 0.001)
    ticks = threading.Semaphore(0)
    with progress_display(True, lambda: ticks.release() or 7.0) as show:
        show({"iteration": 3, "seconds": 1.0, "loss": 0.5, "estimated_error": None})
        while ticks.acquire() and "iteration      3     7.0 s  loss 5.000e-01" not in (
            said := capsys.readouterr().err
        ):
            pass
    assert "estimated" not in said


class Hungry(Halving):
    def __init__(self, eat):
        super().__init__()
        self.eat = eat

    def advance(self, state):
        if state["step"] == 3:
            self.eat()
        return super().advance(state)


def exhaust():
    raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory allocating 8 bytes")


@pytest.mark.parametrize("eat", [lambda: beat(1e18), lambda: np.empty(2**59), exhaust])
def test_a_step_that_does_not_fit_in_memory_leaves_the_answer_before_it(eat):
    assert run(Hungry(eat)) == ("stopped", 3, 2**-3)
