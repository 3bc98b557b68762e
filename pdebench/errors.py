"""The one exception that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the key, the value and the fix."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, a file or a key, in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The sentence that ends a message about an unknown name."""
    names = list(choices)
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(str(word).lower(), by_lower_case, n=1)
    guess = f"Did you mean '{by_lower_case[close[0]]}'? " if close else ""
    return f"{guess}Choose from: {', '.join(names)}." if names else "None is defined."
