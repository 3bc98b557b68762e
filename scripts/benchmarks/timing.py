"""The seconds and peak memory of a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from contest import megabytes

PDEBENCH = [sys.executable, "-m", "pdebench"]
# For every solver alike: OpenBLAS chooses its own kernels, and Python keeps its bytecode as it usually does.
_UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")


def timed(command: list[Any], scratch: Path) -> dict[str, float]:
    """Run in `scratch`, which also takes the log and JAX's compilation cache. `status` is the exit status."""
    environment = {key: value for key, value in os.environ.items() if key not in _UNSET}
    environment["JAX_COMPILATION_CACHE_DIR"] = str(scratch / "cache")
    with (scratch / "log").open("w") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment, cwd=scratch, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    return {"seconds": seconds, "megabytes": megabytes(usage), "status": process.returncode}
