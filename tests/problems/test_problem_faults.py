import pytest

import pdebench
from pdebench.errors import InputError

SQUARE = {
    "coordinates": ["x", "y"],
    "domain": {"shape": "box", "lower": [0, 0], "upper": [1, 1]},
    "equations": ["-lap(u) = 1"],
    "boundary": [{"where": "all", "conditions": ["u = 0"]}],
}
HALVES = {"regions": {"left": {"where": "x < 0.5", "define": {"k": 1}}, "right": {"define": {"k": 2}}}}
JOINED = ["jump(u) = 0", "jump(k*dn(u)) = 0"]


def sides(*entries):
    return {"boundary": [{"where": where, "conditions": list(conditions)} for where, *conditions in entries]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"equation": ["u = 1"]}, "unknown key 'equation'. Did you mean 'equations'"),
        (
            {"boundary": [{"where": "all", "condition": []}]},
            r"'boundary\[0\].condition'. Did you mean 'conditions'",
        ),
        ({"equations": ["-lap(u) = f"]}, r"equations\[0\] '-lap\(u\) = f': unknown name 'f'"),
        ({"equations": ["-lap(u)"]}, "exactly one '='"),
        ({"equations": ["x = 1"]}, "says nothing about the unknowns"),
        ({"equations": ["grad(u) = 1"]}, "left side is a vector of 2 but its right side is a scalar"),
        ({"equations": ["lap(u) = log(x - 2)"]}, "infinite or undefined at x ="),
        ({"equations": ["lap(u) = manufactured"]}, "add 'exact'"),
        ({"unknowns": ["u", "v"]}, "there are 1 for 2 unknown"),
        ({"define": {"x": 1}}, "'x' is named twice"),
        ({"define": {"unused": "sinn(x)"}}, "define.unused: unknown function"),
        ({"exact": {"w": "x"}}, "'w' is not an unknown"),
        ({"exact": {"u": "x*(1 - x)/2"}}, r"does not satisfy boundary\[0\]"),
        ({"time": [1, 0]}, "must run forward"),
        ({"initial": ["u = 0"]}, "has no 'time'"),
        ({"time": [0, 1], "equations": ["u_t = lap(u)"]}, "no initial condition gives u;"),
        ({"periodic": ["z"]}, "'z' is no coordinate"),
        ({"points": [{"at": [2, 2], "conditions": ["u = 0"]}]}, "outside the domain"),
        ({"infer": {"D": 1}}, "add 'data"),
        (sides(("x = 0", "u = 0")), "has no condition, for example at"),
        (sides(("x = 0.5", "u = 0"), ("rest", "u = 0")), "'x = 0.5' selects no part"),
        (sides(("left", "u = 0")), "no shape is named 'left'"),
        (sides(("all", "u = 0"), ("x = 0", "u = 1")), r"boundary\[0\].*boundary\[1\].*'rest'"),
        ({"regions": {"a": {"where": "x > 2"}, "b": {}}}, "regions.a: the region is empty"),
        ({"regions": {"a": {}, "b": {"where": "x < 0.5"}}}, "regions.b: the region is empty"),
        ({"regions": {"a": {"where": "x < 0.5"}}}, "none holds the point"),
        ({"regions": {"a": {"where": "x < u"}, "b": {}}}, "coordinates alone"),
        (HALVES, "'left' and 'right' touch, with 0 interface"),
        (HALVES | {"interfaces": [{"conditions": JOINED[:1]}]}, "with 1 interface condition.* 2 are needed"),
        (HALVES | {"interfaces": [{"between": ["left", "rite"], "conditions": JOINED}]}, "mean 'right'"),
        (HALVES | {"interfaces": [{"conditions": ["jump(u) = k", JOINED[1]]}]}, "'k' differs across"),
    ],
)
def test_a_fault_is_named_before_training(change, message):
    with pytest.raises(InputError, match=message):
        pdebench.load_problem(SQUARE | change)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["activation=relu"], "no second derivative"),
        (["network=spectral", "optimizer=adam"], "only optimizer=lm"),
        (["weights.boundry=3"], "Did you mean 'boundary'"),
        (["sampler.interior=[1,2,3]"], "one for each"),
        (["network=mlp", "network.width=4000"], "lower network.width"),
        (["test.grid=100000"], "lower test.grid"),
        (["problem.regions.inner.where.radius=2"], "the region is empty"),
    ],
)
def test_settings_that_cannot_work_exit_with_2(command, words, message):
    done = command("problem=flower", *words)
    assert done.status == 2 and message in done.err and "Traceback" not in done.err
