"""Where a run's time goes."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from pdebench.compiling import timed


class Clock:
    """Seconds in all, tracing and compiling, and solving, added to those of a run's earlier processes."""

    def __init__(self, started: float, earlier: dict[str, float] | None = None) -> None:
        self._started = started
        self._earlier = earlier or {"total": 0.0, "compile": 0.0, "solve": 0.0}
        self._compile_spans: list[tuple[float, float]] = []
        self._compile = 0.0
        self._solve = 0.0

    def seconds(self) -> dict[str, float]:
        now = {"total": time.perf_counter() - self._started, "compile": self._compile, "solve": self._solve}
        return {name: round(self._earlier[name] + value, 3) for name, value in now.items()}

    def watching_compiler(self) -> AbstractContextManager[None]:
        return timed(self._record)

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._started += time.perf_counter() - start

    @contextmanager
    def solving(self) -> Iterator[None]:
        start, compiled = time.perf_counter(), self._compile
        with self.watching_compiler():
            yield
        self._solve += max(0.0, time.perf_counter() - start - (self._compile - compiled))

    def _record(self, start_time: float, end_time: float) -> None:
        # Spans arrive as they end, so an outer trace follows the inner ones, and replaces them.
        while self._compile_spans and self._compile_spans[-1][1] > start_time:
            inner_start, inner_end = self._compile_spans.pop()
            self._compile -= inner_end - inner_start
            start_time = min(start_time, inner_start)
        self._compile_spans.append((start_time, end_time))
        self._compile += end_time - start_time
