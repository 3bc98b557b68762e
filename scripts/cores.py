"""Jobs that share a machine run fastest with one core each."""

import os


def available_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def keep_to_core(core: int) -> None:
    """Bind the calling thread, and all that it starts. XLA sizes its thread pool by this."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})
