"""Input past each limit of docs/limits.md is refused, with the limit in the message."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
SQUARE = {"shape": "box", "lower": [0, 0], "upper": [1, 1]}
PDE = {
    "coordinates": ["x", "y"],
    "domain": SQUARE,
    "equations": ["-lap(u) = 1"],
    "boundary": [{"where": "all", "conditions": ["u = 0"]}],
}
BSDE = {"kind": "bsde", "dimension": 2, "time": [0, 1], "start": 0, "diffusion": 1, "terminal": "sum(x)"}


def pde(*words, files=None, **keys):
    return {"p.yaml": json.dumps(PDE | keys), **(files or {})}, ["problem=p.yaml", *words]


def bsde(*words, **keys):
    return {"p.yaml": json.dumps(BSDE | keys)}, ["problem=p.yaml", *words]


def source(formula, **define):
    return pde(equations=[f"-lap(u) = {formula}"], define=define)


def vector(count):
    return [f"x + {k}" for k in range(count)]


def circle(count):
    return np.c_[np.cos(turns := np.linspace(0, 6.28, count)), np.sin(turns)].round(9).tolist()


def outline(name, content, *words):
    return pde(*words, domain={"shape": "polygon", "file": name}, files={name: content})


def solid(content):
    return pde(
        coordinates=["x", "y", "z"], domain={"shape": "stl", "file": "a.stl"}, files={"a.stl": content}
    )


def aliases():
    rows = [f"  a{k}: &a{k} [{', '.join([f'*a{k - 1}' if k else '1'] * 9)}]" for k in range(12)]
    return {"p.yaml": "\n".join(["define:", *rows])}, ["problem=p.yaml"]


# The limit as the message and the manual give it, and the files and words that pass it.
PAST = {
    "problem bytes": ("1,000,000", lambda: pde(description="a" * 2_000_000)),
    "yaml depth": ("40", lambda: ({"p.yaml": "a: " + "[" * 100}, ["problem=p.yaml"])),
    "yaml values": ("200,000", aliases),
    "data bytes": ("200,000,000", lambda: pde(data="a.csv", files={"a.csv": 300_000_000})),
    "unknowns": ("30", lambda: pde(unknowns=[f"u{k}" for k in range(31)])),
    "definitions": ("2,000", lambda: source(1, **{f"a{k}": 1 for k in range(50_000)})),
    "bsde definitions": ("2,000", lambda: bsde(define={f"a{k}": 1 for k in range(50_000)})),
    "chain": ("140", lambda: source("a0", **{f"a{k}": f"x + a{k + 1}" for k in range(1999)}, a1999=1)),
    "equations": ("200", lambda: pde(equations=["u = 0"] * 50_000)),
    "regions": ("100", lambda: pde(regions={f"r{k}": {} for k in range(101)})),
    "interfaces": ("500", lambda: pde(interfaces=[{"conditions": ["jump(u) = 0"]}] * 501)),
    "boundary": ("200", lambda: pde(boundary=PDE["boundary"] * 201)),
    "points": ("200", lambda: pde(points=[{"at": [0, 0], "conditions": ["u = 0"]}] * 201)),
    "formula length": ("20,000", lambda: source("x+" * 400_000 + "1")),
    "nesting": ("50", lambda: source("sin(" * 150 + "x" + ")" * 150)),
    "signs": ("50", lambda: source("-" * 19_000 + "x")),
    "order": ("8", lambda: source("lap(lap(lap(lap(lap(u)))))")),
    "outer": ("200,000", lambda: source("sum(outer(v, v))", v=vector(1500))),
    "diag": ("200,000", lambda: source("sum(diag(v))", v=vector(1500))),
    "product": ("200,000", lambda: source("sum(m*m)", v=vector(150), m="outer(v, v)")),
    "rows": ("200,000", lambda: source("sum(m)", v=vector(1500), m=["v"] * 20_000)),
    "functions": ("200,000", lambda: source("sum(" + "sin(" * 40 + "outer(v, v)" + ")" * 41, v=vector(200))),
    "derivative": (
        "200,000",
        lambda: source(
            "lap(lap(lap(lap(a99))))", a0="x*y", **{f"a{k + 1}": f"tan(a{k})/(2 + a{k})" for k in range(99)}
        ),
    ),
    "gradients": ("200,000", lambda: source("sum(grad(v*s))", v=vector(1500), s="sum(sin(v))")),
    "dimensions": (
        "10",
        lambda: pde(
            coordinates=[f"x{k}" for k in range(11)], domain=SQUARE | {"lower": [0] * 11, "upper": [1] * 11}
        ),
    ),
    "shapes": ("2,000", lambda: pde(domain={"shape": "union", "of": [SQUARE] * 15_000})),
    "listed vertices": ("50,000", lambda: pde(domain={"shape": "polygon", "vertices": [[1, 1]] * 60_000})),
    "outline bytes": ("20,000,000", lambda: outline("a.geojson", 190_000_000)),
    "csv vertices": ("50,000", lambda: outline("a.csv", "0,0\n1,1\n" * 2_400_000)),
    "json vertices": (
        "50,000",
        lambda: outline("a.json", json.dumps({"type": "Polygon", "coordinates": [circle(600_000)]})),
    ),
    "wkt rings": ("5,000", lambda: outline("a.wkt", "POLYGON ((0 0, 1 0, 0 1, 0 0))\n" * 600_000)),
    "binary triangles": (
        "500,000",
        lambda: solid(bytes(80) + (3_000_000).to_bytes(4, "little") + bytes(150_000_000)),
    ),
    "text triangles": ("500,000", lambda: solid("solid\n" + "facet\nvertex 0 0 0\nendfacet\n" * 6_000_000)),
    "hard edges": (
        "500",
        lambda: pde("constraints=hard", domain={"shape": "polygon", "vertices": circle(600)}),
    ),
    "test points": ("20,000,000", lambda: pde("test.points=1000000000")),
    "test grid": ("20,000,000", lambda: pde("test.grid=100000")),
    "jobs": ("10,000", lambda: pde("-m", "seed=range(0,1000000000)")),
    "product of jobs": ("10,000", lambda: pde("-m", "seed=range(0,5000)", "test.points=range(1,5000)")),
    "width": ("4,096", lambda: pde("network=mlp", "network.width=5000")),
    "depth": ("32", lambda: pde("network=mlp", "network.depth=33")),
    "clusters": ("1,000", lambda: pde("network=rbf", "network.clusters=1001")),
    "bsde dimension": ("10,000", lambda: bsde(dimension=10_001)),
    "bsde steps": ("1,000", lambda: bsde("sampler.steps=1001")),
    "bsde batch": ("50,000,000", lambda: bsde("optimizer.batch=100000000")),
    "bsde parameters": ("100,000,000", lambda: bsde("network=per_step", dimension=5000)),
    "memory for points": ("memory", lambda: pde("sampler.interior=100000000000")),
    "memory for a network": ("memory", lambda: pde("network=mlp", "network.width=4096", "network.depth=32")),
    "memory for rbf": ("memory", lambda: pde("network=rbf", "sampler.interior=1000000000")),
}


def prepared(name, folder):
    """A number stands for a file of so many zeros."""
    limit, make = PAST[name]
    files, words = make()
    for file, content in files.items():
        with (folder / file).open("wb") as stream:
            if isinstance(content, int):
                stream.truncate(content)
            else:
                stream.write(content.encode() if isinstance(content, str) else content)
    assert limit in MANUAL
    return limit.replace(",", ""), words


def check_refusal(status, message, limit, folder):
    assert status == 2 and limit in message.replace(",", "") and len(message) < 1000, message[-1000:]
    assert not (folder / "outputs").exists()
    for file in folder.iterdir():
        file.unlink()


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused(command, tmp_path, name):
    limit, words = prepared(name, tmp_path)
    done = command(*words)
    check_refusal(done.status, done.err, limit, tmp_path)


@pytest.fixture(params=PAST)
def past(request, tmp_path):
    return prepared(request.param, tmp_path)


@pytest.mark.long
def test_the_refusal_needs_little_memory(past, tmp_path):
    """With --durations, this also measures how soon it comes."""
    done = subprocess.run(
        [sys.executable, "-m", "pdebench", *past[1]],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2),
    )
    check_refusal(done.returncode, done.stderr, past[0], tmp_path)


def test_a_flat_sum_is_not_nested(command, tmp_path):
    (tmp_path / "p.yaml").write_text(
        json.dumps(
            PDE
            | {
                "coordinates": ["x"],
                "domain": {"shape": "box", "lower": [0], "upper": [1]},
                "equations": ["-u_xx = " + "+".join(["x"] * 9000)],
                "exact": {"u": "1500*(x - x^3)"},
            }
        )
    )
    assert command("problem=p.yaml", "plots=false", "tol=1e-8", "hydra.run.dir=run").status == 0
    assert json.loads((tmp_path / "run/result.json").read_text())["relative_l2"] < 1e-8
