import os

import numpy as np
import pytest
from small_jobs import PROBLEMS

import pdebench
from pdebench.configuration.problem_files import MAX_PROBLEM_BYTES, load_source
from pdebench.errors import InputError
from pdebench.yaml_text import parse_yaml

PROBLEM = """\
define: {k: 1}
data: readings\\data.csv
domain:
  shape: difference
  of: [{shape: box, lower: [0, 0], upper: [1, 1]}, {shape: polygon, file: hole.csv}]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "readings").mkdir()
    for name, content in {"readings/data.csv": "data", "hole.csv": "hole", "other.csv": "other"}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "plate.yaml").write_text(PROBLEM)
    return tmp_path / "plate.yaml"


def test_a_source_holds_the_files_beside_it(file):
    source = load_source(file)
    assert source.files == {"readings\\data.csv": b"data", "hole.csv": b"hole"}
    assert source.original is None


def test_overrides_set_add_and_remove(file):
    changes = {"problem.domain.of[1].file": "other.csv", "+problem.define.m": 2, "~problem.data": None}
    source = load_source(file, changes)
    assert source.files == {"other.csv": b"other"}
    assert source.document["define"] == {"k": 1, "m": 2}
    assert source.original == load_source(file).document


def test_an_override_to_the_same_value_changes_nothing(file):
    assert load_source(file, {"problem.define.k": 1.0}).original is None


def test_a_new_shape_replaces_the_old_one(file):
    ball = {"shape": "ball", "center": [0, 0], "radius": 1}
    assert load_source(file, {"problem.domain": ball}).document["domain"] == ball


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"problem.define.K": 2}, r"plate.yaml: unknown key 'problem.define.K'. Did you mean 'k'.*\+problem"),
        ({"problem.domain.of.2.file": "x"}, "index from 0 to 1"),
        ({"problem.define.k.x": 1}, "holds one value"),
        (
            {"problem.domain.of.1.file": "gone.csv"},
            r"plate.yaml: domain.of\[1\].file: cannot read .*gone.csv",
        ),
        ({"problem.data": "readings"}, "not an ordinary file"),
        ({"+problem.kind": "BSDE"}, "Did you mean 'bsde'"),
    ],
)
def test_refusals(file, changes, message):
    with pytest.raises(InputError, match=message):
        load_source(file, changes)


def test_paths_are_not_expanded_from_the_environment(file, monkeypatch):
    monkeypatch.setenv("SECRET", "other.csv")
    for name in ("$SECRET", "${oc.env:SECRET}"):
        with pytest.raises(InputError, match="cannot read"):
            load_source(file, {"problem.data": name})


def test_a_pipe_is_refused_and_not_waited_for(file):
    os.mkfifo(file.parent / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        load_source(file, {"problem.data": "pipe"})


def test_a_file_past_the_limit_is_refused(file):
    file.write_text("#" * (MAX_PROBLEM_BYTES + 1))
    with pytest.raises(InputError, match="limit of 1,000,000"):
        load_source(file)


def test_a_dict_may_hold_tuples_and_arrays_but_no_functions():
    assert load_source({"a": (1, np.arange(2), np.float32(0.5))}).document == {"a": [1, [0, 1], 0.5]}
    with pytest.raises(InputError, match="formulas as text"):
        load_source({"a": np.sin})


@pytest.mark.parametrize(
    ("file", "keys"),
    [("rod", "description regions points periodic hard data kind"), ("walk", "description drift")],
)
def test_a_key_that_is_left_empty_is_absent(tmp_path, file, keys):
    document = parse_yaml((PROBLEMS / f"{file}.yaml").read_text()) | dict.fromkeys(keys.split())
    assert pdebench.load_problem(document).kind == {"rod": "pde", "walk": "bsde"}[file]
    assert pdebench.load_problem(document | {"description": 2024})
    with pytest.raises(pdebench.InputError, match="unknown key 'descripton'"):
        pdebench.load_problem(document | {"descripton": None})
