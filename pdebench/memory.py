"""The memory that this process may still take: the host's, its control groups' and its own limits."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from pdebench.errors import InputError

RESERVE = 100e6  # bytes, for what no estimate counts; BLAS ends the process if it gets no buffer
_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available() -> float:
    return max(min([psutil.virtual_memory().available, *_left_in_groups(), *_left_by_limits()]) - RESERVE, 0)


def require_memory(needed: float, what: str, advice: str) -> None:
    """For the least that a run must hold. Later steps announce theirs through `heartbeat.beat`."""
    if needed > (free := available()):
        raise InputError(
            f"{what} need about {needed / 1e9:,.2f} GB of memory, and this process may take "
            f"{free / 1e9:.2f} GB more; {advice}"
        )


def has_run_out(error: BaseException) -> bool:
    """XLA and threads have no exception of their own for it."""
    signs = ("RESOURCE_EXHAUSTED", "Out of memory", "can't start new thread")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _left_by_limits() -> Iterator[float]:
    """`ulimit -v` and `ulimit -d`. psutil knows them on Linux, and other systems do not enforce them."""
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken


def _left_in_groups() -> Iterator[float]:
    """Docker and Slurm set these, often on a group above ours. Cached files count as used, but give way."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        names = ("limit_in_bytes", "usage_in_bytes", "total_") if controllers else ("max", "current", "")
        own = Path(group.lstrip("/"))
        for folder in (_GROUPS / controllers / part for part in (own, *own.parents)):
            with suppress(OSError, ValueError):  # it is not visible from here, or its limit is "max"
                limit, used = (int((folder / f"memory.{name}").read_text()) for name in names[:2])
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield (
                    limit
                    - used
                    + sum(int(counts.get(f"{names[2]}{age}_file", 0)) for age in ("active", "inactive"))
                )
