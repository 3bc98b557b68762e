"""Work that NumPy and LAPACK do without Python's lock, spread over the cores."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401  (it loads a BLAS of its own, which the controller has to find)
from threadpoolctl import ThreadpoolController

from pdebench.heartbeat import beat

_MOST_THREADS = 4  # more would only wait for the lock


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def mapped[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], is_large: bool
) -> list[Result]:
    """On as many threads as BLAS would use. Its own are held back, since they only slow small matrices."""
    threads = min([_MOST_THREADS, *(own["num_threads"] for own in _blas().info())]) if is_large else 1
    errors, results, waiting = np.geterr(), [], deque[Future[Result]]()

    def call(item: Item) -> Result:
        with np.errstate(**errors):
            return function(item)

    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        for item in items:
            beat()
            if threads == 1:
                results.append(function(item))
                continue
            waiting.append(pool.submit(call, item))
            if len(waiting) > 2 * threads:
                results.append(waiting.popleft().result())
        return results + [own.result() for own in waiting]
