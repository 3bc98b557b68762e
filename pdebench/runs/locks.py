"""One process at a time, also on file systems that have no locks."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from pdebench.errors import InputError

LEASE_SECONDS = 30.0
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


class FolderTaken(InputError):
    """The folder holds another run."""


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    try:
        lock = _acquired(path, wait)
    except filelock.Timeout:
        raise FolderTaken(f"another process is running in '{path.parent}'; wait for it to end") from None
    with lock:
        yield


def _acquired(path: Path, wait: bool) -> filelock.AcquireReturnProxy:
    """The system drops the lock of a process that was killed. A lease runs out, whichever host held it."""
    try:
        return filelock.FileLock(path, fallback_to_soft=False).acquire(timeout=-1 if wait else 0)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    lease = filelock.SoftFileLease(f"{path}.lease", lease_duration=LEASE_SECONDS)
    return lease.acquire(timeout=-1 if wait else 1.5 * LEASE_SECONDS)
