"""How a long computation stays in touch with whoever waits for it, without knowing who that is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LISTENER: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


class Abandoned(Exception):
    """A listener's way to end the step under way."""


def beat(needed: float = 0) -> None:
    """Call this at least about once a second, at places where the work may be dropped.

    `needed` announces the bytes that are about to be allocated.
    """
    if listener := _LISTENER.get():
        listener(needed)


@contextmanager
def listening(listener: Callable[[float], None]) -> Iterator[None]:
    with _LISTENER.set(listener):
        yield
