"""The spans of time in which JAX traces and compiles, for whoever keeps a clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[float, float], None] | None] = ContextVar("listener", default=None)


def report_span(event: str, start_time: float, end_time: float, **details: str | int) -> None:
    if event.startswith("/jax/core/compile/") and (listener := _listener.get()):
        listener(start_time, end_time)


@contextmanager
def timed(listener: Callable[[float, float], None]) -> Iterator[None]:
    with _listener.set(listener):
        yield
