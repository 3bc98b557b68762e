"""What users are told about their input: one exception, and notes on what was left out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

_NOTES: ContextVar[list[str]] = ContextVar("notes")
_MOST_NOTES = 10


class InputError(ValueError):
    """Bad input. The message names the file, the key, the value and the fix."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, a file or a key, in front of any InputError raised inside, and of any note."""
    earlier = len(notes := _NOTES.get([]))
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    notes[earlier:] = [f"{place}: {text}" for text in notes[earlier:]]


def note(text: str) -> None:
    """For a reader that leaves out something which the user may have meant to be used."""
    if len(notes := _NOTES.get([])) <= _MOST_NOTES:
        notes.append(text if len(notes) < _MOST_NOTES else "further notes are not shown")


@contextmanager
def noting() -> Iterator[list[str]]:
    notes: list[str] = []
    with _NOTES.set(notes):
        yield notes


@contextmanager
def utf8_only() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InputError(
            f"this is not UTF-8 text, near {near!r}; save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')"
        ) from None


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The sentence that ends a message about an unknown name."""
    names = list(choices)
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(str(word).lower(), by_lower_case, n=1)
    guess = f"Did you mean '{by_lower_case[close[0]]}'? " if close else ""
    return f"{guess}Choose from: {', '.join(names)}." if names else "None is defined."
