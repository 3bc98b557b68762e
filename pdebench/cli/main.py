"""The entry point: the process's environment, the choice of command, and exit statuses."""

import atexit
import errno
import gc
import os
import sys
import time
import warnings
from importlib import import_module
from typing import Any

from platformdirs import user_cache_path

from pdebench.cli.parser import parse_command
from pdebench.cli.streams import forgive
from pdebench.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(words: list[str] | None = None, **given: Any) -> int:
    words = sys.argv[1:] if words is None else words
    _prepare_process()
    forgive(has_other_product=words[:1] not in (["eval"], ["list"]) and not {"-c", "--cfg"} & {*words})
    return execute(words, **given)


def execute(words: list[str], **given: Any) -> int:
    """A sweep has `given` its job more than words can say."""
    command = parse_command(words)
    command.started, command.given = time.perf_counter(), given
    module, function = command.handler.split(":")
    try:
        return getattr(import_module(f"pdebench.cli.{module}"), function)(command)
    except InputError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        if error.filename is None:
            return _fail(str(error), 1)
        if error.errno in _NO_ROOM:
            return _fail(f"cannot write '{error.filename}', which stays as it was: {error.strerror}", 1)
        return _fail(f"cannot use '{error.filename}': {error.strerror}", 2)
    except MemoryError:
        return _fail("out of memory; lower the number of points or the network's size", 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 1)


def _fail(message: str, status: int) -> int:
    print(f"pdebench: {message}", file=sys.stderr)
    return status


def _prepare_process() -> None:
    """NumPy and JAX read these variables as they load. The user's tuning wins."""
    # LAPACK and XLA calls alternate, and OpenBLAS's idle threads would spin on the cores that XLA needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(user_cache_path("pdebench") / "jax"))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.02")
    # Otherwise the first job takes three quarters of a GPU's memory, and the next finds none.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # The libraries' objects live to the end. Searching them for garbage took an eighth of an easy run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A cache that is read-only, or was cut short by a kill, costs only the time to compile.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
