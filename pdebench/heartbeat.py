"""How a long computation stays in touch with whoever waits for it, without knowing who that is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LISTENER: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)


class Abandoned(Exception):
    """A listener's way to end the step under way."""


def beat() -> None:
    """Call this at least about once a second, at places where the work may be dropped."""
    if listener := _LISTENER.get():
        listener()


@contextmanager
def listening(listener: Callable[[], None]) -> Iterator[None]:
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)
