"""Progress for whoever is watching: one live line in a terminal, plain lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console

SECONDS_BETWEEN_LOG_LINES = 2.0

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
def progress_display(visible: bool) -> Iterator[Callable[[Row], None]]:
    if not visible:
        yield lambda row: None
    elif sys.stderr.isatty():
        with Console(stderr=True).status("compiling", refresh_per_second=4) as status:
            yield lambda row: status.update(describe_row(row))
    else:
        last = -math.inf

        def log(row: Row) -> None:
            nonlocal last
            if time.monotonic() - last >= SECONDS_BETWEEN_LOG_LINES:
                last = time.monotonic()
                print(describe_row(row), file=sys.stderr, flush=True)

        yield log
