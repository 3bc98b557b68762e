"""Each feature of pdebench, timed once on a small and on a large input."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from timing import PDEBENCH, timed

from pdebench.yaml_text import dump_yaml, parse_yaml

FEATURES = parse_yaml(Path(__file__).with_name("features.yaml").read_bytes())
CASES = Path(__file__).resolve().parents[2] / "tests" / "cases"


def write_problem(path: Path, coordinates: str, domain: dict[str, str], solution: str) -> None:
    conditions = [{"where": "all", "conditions": ["u = manufactured"]}]
    problem = {"coordinates": list(coordinates), "domain": domain, "exact": {"u": solution}}
    path.write_text(dump_yaml(problem | {"equations": ["-lap(u) = manufactured"], "boundary": conditions}))


def polygon(scratch: Path, vertices: int) -> None:
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    places = (1 + 0.2 * np.sin(3 * angles) + 0.05 * np.cos(11 * angles)) * np.exp(1j * angles)
    np.savetxt(scratch / "outline.csv", np.c_[places.real, places.imag], delimiter=",")
    domain = {"shape": "polygon", "file": "outline.csv"}
    write_problem(scratch / "polygon.yaml", "xy", domain, "sin(3*x + y)/(4 + x*y)")


def solid(scratch: Path, subdivisions: int) -> None:
    import trimesh

    trimesh.creation.icosphere(subdivisions).apply_scale([1, 0.7, 0.5]).export(scratch / "solid.stl")
    write_problem(scratch / "solid.yaml", "xyz", {"shape": "stl", "file": "solid.stl"}, "sin(2*x + y*z)")


def case(scratch: Path, name: str) -> None:
    for path in CASES.glob(f"{name}.*"):
        shutil.copy(path, scratch / ("case.yaml" if path.suffix == ".yaml" else path.name))


def perforated(scratch: Path, columns: int, rows: int) -> None:
    plate = {"shape": "box", "lower": [0, 0], "upper": [columns, rows]}
    holes = [
        {"shape": "ball", "center": [i + 0.5, j + 0.5], "radius": 0.2} for i, j in np.ndindex(columns, rows)
    ]
    problem = parse_yaml((CASES / "hundred_holes.yaml").read_bytes())
    (scratch / "case.yaml").write_text(
        dump_yaml(problem | {"domain": {"shape": "difference", "of": [plate, *holes]}})
    )


def equinox(scratch: Path) -> None:
    (scratch / "own.py").write_text(
        "import equinox, jax\n"
        "def mlp(inputs, outputs, key):\n"
        "    return equinox.nn.MLP(inputs, outputs, 15, 3, jax.numpy.tanh, key=key)\n"
    )


def points(scratch: Path, count: int) -> None:
    timed([*PDEBENCH, "problem=flower", "plots=false", "hydra.run.dir=solved"], scratch)
    places = np.random.default_rng(0).uniform(-0.7, 0.7, (count, 2))
    np.savetxt(scratch / "points.csv", places, "%.9f", ",", header="x,y", comments="")


INPUTS: dict[str, Callable[..., None]] = {
    maker.__name__: maker for maker in (polygon, solid, case, perforated, equinox, points)
}


def time_feature(row: dict[str, Any]) -> dict[str, Any]:
    """`step` is the solving time of one iteration, without compiling."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "needs" in row:
            INPUTS[row["needs"][0]](scratch, *row["needs"][1:])
        command = [*PDEBENCH, *row["run"].split()] if "run" in row else [sys.executable, "-c", row["python"]]
        figures: dict[str, Any] = timed(command, scratch)
        if figures.pop("status") > 1:  # 1 is a run that was cut too short to be trusted
            sys.exit((scratch / "log").read_text())
        for path in scratch.glob("outputs/*/*/result.json"):
            report = json.loads(path.read_bytes())
            figures["error"], figures["estimate"] = report["relative_l2"], report["estimated_error"]
            figures["step"] = report["seconds"]["solve"] / max(report["iterations"], 1)
        return figures
