"""Write a small run of each method in the present format, with its values at a few points.

Folders that exist are kept. They stand for users' saved runs, so they are not made again.
"""

import os
import subprocess
import sys
from pathlib import Path

from pdebench.runs.folder import FORMAT

TESTS = Path(__file__).resolve().parents[1] / "tests" / "runs"
POINTS = {
    "plate.yaml": "x,y\n0.3,0.1\n0.4,0.4\n",
    "rod.yaml": "x\n0.25\n0.6\n",
    "front.yaml": "x,t\n0.3,0.1\n0.6,0.9\n",
}


def main() -> None:
    os.chdir(TESTS)  # so that no path of this machine is stored
    sys.path.insert(0, str(TESTS))
    from small_jobs import SMALL_JOBS, small_job

    pdebench = [sys.executable, "-m", "pdebench"]
    for method, (file, _) in SMALL_JOBS.items():
        folder = Path(f"format{FORMAT}") / method
        if folder.exists():
            continue
        subprocess.run(
            [*pdebench, *small_job(method, Path("problems")), f"hydra.run.dir={folder}"], check=True
        )
        if file in POINTS:
            values = folder / "values.csv"
            values.write_text(POINTS[file])
            values.write_bytes(subprocess.check_output([*pdebench, "eval", str(folder), str(values)]))
        (folder / ".lock").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
