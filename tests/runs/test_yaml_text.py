import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.errors import InputError
from pdebench.yaml_text import dump_yaml, parse_yaml


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("[1e-3, 1E5, -.5, 2., 010, 10_000, '1e-3']", [0.001, 1e5, -0.5, 2.0, 10, 10_000, "1e-3"]),
        (
            "[y, n, no, on, 1:30, 2027-01-02, true, null]",
            ["y", "n", "no", "on", "1:30", "2027-01-02", True, None],
        ),
        ("{y: 1, on: 2, 3: 4, null: 5}", {"y": 1, "on": 2, "3": 4, "null": 5}),
        ("[sin(x), atan2(y, x), clip(x, 0, max(1, y))]", ["sin(x)", "atan2(y, x)", "clip(x, 0, max(1, y))"]),
        ("{u: clip(x, 0, 1) + clip(y, 0, 1), v: 2}", {"u": "clip(x, 0, 1) + clip(y, 0, 1)", "v": 2}),
        ("- sin(x\n- y)", ["sin(x", "y)"]),
        ("a: ${oc.env:HOME}", {"a": "${oc.env:HOME}"}),
        ("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}),
        ("λ: 1\r\nb: 2\r\n".encode("utf-8-sig"), {"λ": 1, "b": 2}),
        ("λ: 1\r\n".encode("utf-16"), {"λ": 1}),
    ],
)
def test_reads_what_the_author_meant(text, data):
    assert repr(parse_yaml(text)) == repr(data)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 35))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: the key 'a' appears twice"),
        ("a: !!python/object/apply:os.getcwd []", "line 1: YAML tags"),
        ("a:\n\tb: 1", "line 2.*tabs"),
        ("a: [u = x[0]]", "quotes"),
        ("a: 1 # 20 °C".encode("cp1252"), "UTF-8"),
        pytest.param("[" * 50 + "]" * 50, "nests more than 40", id="deep"),
        pytest.param("[" * 100_000, "nest", id="too deep for a C stack"),
        ("&a [*a]", "nests"),
        pytest.param(ALIAS_BOMB, "aliases", id="aliases"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text)


words = st.text(st.characters(exclude_categories=["Cs"]), max_size=8) | st.sampled_from(
    ["1e-3", "08", "<<", "null", "TRUE", "f(x", "", "a\nb"]
)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words


@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=10))
def test_dumped_data_read_back(data):
    assert repr(parse_yaml(dump_yaml(data))) == repr(data)


@given(st.text("[]{}(),:-&*!?|>#'\" \n\tax1.<", max_size=30) | st.binary(max_size=20))
def test_any_text_is_data_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        data = parse_yaml(text)
        assert parse_yaml(dump_yaml(data)) == data
