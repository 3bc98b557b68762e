"""Problems for the BSDE tests."""

from pathlib import Path

from pdebench.bsde.problem import build_problem
from pdebench.configuration.problem_files import load_source

PROBLEMS = Path(__file__).parent / "problems"


def document(**keys):
    plain = {"dimension": 2, "time": [0, 1], "start": 1, "diffusion": 1, "terminal": "sum(x)"}
    return {"kind": "bsde", **plain, **keys}


def problem_with(**keys):
    return build_problem(load_source(document(**keys)))
