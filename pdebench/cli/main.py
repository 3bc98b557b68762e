"""The entry point: the process's environment, the choice of command, and exit statuses."""

import io
import os
import sys
import time
import warnings
from importlib import import_module

from platformdirs import user_cache_path

from pdebench.cli.parser import parse_command
from pdebench.errors import InputError


def main(words: list[str] | None = None) -> int:
    _prepare_process()
    return execute(sys.argv[1:] if words is None else words)


def execute(words: list[str]) -> int:
    command = parse_command(words)
    command.started = time.perf_counter()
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
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name such as λ must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    # A cache that is read-only, or was cut short by a kill, costs only the time to compile.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
