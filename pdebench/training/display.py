"""Progress for whoever is watching: one live line in a terminal, plain lines in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

lazy from rich.console import Console

SECONDS_BETWEEN_LOG_LINES, _SECONDS_BETWEEN_UPDATES = 2.0, 0.25

Row = dict[str, float | None]


def describe_row(row: Row) -> str:
    words = [f"iteration {row['iteration']:>6}", f"{row['seconds']:6.1f} s"]
    if row["loss"] is not None:
        words.append(f"loss {row['loss']:.3e}")
    if row["estimated_error"] is not None:
        words.append(f"estimated error {row['estimated_error']:.1e}")
    if row.get("value") is not None:
        words.append(f"value {row['value']:.8g}")
    if row.get("marched_to") is not None:
        words.append(f"this pass at t = {row['marched_to']:.6g}")
    return "  ".join(words)


@contextmanager
def progress_display(visible: bool, seconds: Callable[[], float]) -> Iterator[Callable[[Row], None]]:
    """A thread shows the last row, so that the clock goes on while JAX compiles or a step takes long."""
    last: Row = {"iteration": 0, "loss": None, "estimated_error": None}
    if not visible or sys.stderr is None:
        yield lambda row: None
        return
    is_over, is_terminal = threading.Event(), not sys.stderr.closed and sys.stderr.isatty()

    def lines(period: float) -> Iterator[str]:
        is_last = False
        while not is_last:
            is_last = is_over.wait(period)
            yield describe_row(last | {"seconds": seconds()})

    def display() -> None:
        with suppress(OSError, ValueError):  # nobody is watching any more
            if is_terminal:
                with Console(stderr=True).status("starting", refresh_per_second=4) as status:
                    for line in lines(_SECONDS_BETWEEN_UPDATES):
                        status.update(line)
            else:
                for line in lines(SECONDS_BETWEEN_LOG_LINES):
                    print(line, file=sys.stderr, flush=True)

    def show(row: Row) -> None:
        nonlocal last
        last = row

    (thread := threading.Thread(target=display, daemon=True)).start()
    try:
        yield show
    finally:
        is_over.set()
        thread.join()
