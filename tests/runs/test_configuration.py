import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.cli.completion import completions
from pdebench.cli.overrides import read_words
from pdebench.configuration import catalog
from pdebench.configuration.compose import amended, compose
from pdebench.errors import InputError


def choices(**overrides):
    settings = compose(overrides).settings
    return settings.method, settings.optimizer.name


def test_defaults_follow_the_problem_and_the_choices_made():
    assert choices(problem="poisson") == ("collocation", "lm")
    assert choices(problem="poisson", network="rbf") == ("rbf", "lstsq")
    assert choices(problem="poisson", optimizer="lstsq") == ("rbf", "lstsq")
    assert choices(problem="hjb") == ("bsde", "adam")


@pytest.mark.parametrize("name", catalog.names_in("problem"))
def test_every_built_in_problem_composes(name):
    assert compose({"problem": name}).source.document["description"]
    if name in catalog.names_in("experiment/paper"):
        assert compose({"problem": name, "experiment": "paper"}).source.label == name


def test_precedence(tmp_path, monkeypatch):
    conf = shutil.copytree(catalog.conf_folder(), tmp_path / "conf")
    monkeypatch.setattr(catalog, "conf_folder", lambda: conf)
    (conf / "experiment/paper/_base.yaml").write_text(
        "defaults: [override /optimizer: adam]\nseed: 1\ntol: 1\nweights: {a: 1}"
    )
    (conf / "experiment/paper/circle.yaml").write_text(
        "defaults: [_base]\nseed: 2\nwhen:\n  optimizer=adam,sgd activation=silu: {seed: 3}\n"
    )

    def settings(**overrides):
        found = compose({"problem": "circle", "experiment": "paper", **overrides}).settings
        return found.optimizer.name, found.tol, found.seed

    assert settings() == ("adam", 1, 2)
    assert settings(activation="silu") == ("adam", 1, 3)
    assert settings(activation="silu", optimizer="lm") == ("lm", 1, 2)
    assert settings(activation="silu", seed=4) == ("adam", 1, 4)
    assert settings(network="rbf") == ("lstsq", 1, 2)
    assert compose({"problem": "circle", "experiment": "paper", "weights.b": 2}).settings.weights == {
        "a": 1,
        "b": 2,
    }


def test_the_published_figure_is_for_the_unchanged_problem_only():
    row = {"problem": "flower", "optimizer": "lm", "activation": "silu"}
    assert compose(row).published == {"relative_l2": 9.9306e-08}
    assert compose(row | {"problem.domain.radius": 2}).published == {}


def test_a_file_named_like_a_built_in_problem_wins(tmp_path):
    shutil.copy(catalog.conf_folder() / "problem/circle.yaml", tmp_path / "flower.yaml")
    assert compose({"problem": str(tmp_path / "flower.yaml")}).source.document == (
        compose({"problem": "circle"}).source.document
    )


def test_a_resume_cannot_change_what_the_checkpoint_depends_on():
    job = compose({})
    assert amended(job, {"tol": 1e-3}).settings.tol == 1e-3
    for key in ("seed", "network.width", "optimizer", "optimizer.name", "problem.domain.radius"):
        with pytest.raises(InputError, match="cannot"):
            amended(job, {key: 1})


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("k=1e-3,2,no,null", [0.001, 2, "no", None]),
        ("k=range(1,4)", [1, 2, 3]),
        ("optimizer=glob(ada*)", ["adadelta", "adagrad", "adam"]),
        ("k=[0,1]", [[0, 1]]),
        ("k='a,b'", ["a,b"]),
        ("λ=atan2(y, x)^2", ["atan2(y, x)^2"]),
        ("k=sin(x[0]),max(x,1)", ["sin(x[0])", "max(x,1)"]),
        ("k=[u = 0, v = atan2(y, x)]", [["u = 0", "v = atan2(y, x)"]]),
        ("k=-lap(u) = 1", ["-lap(u) = 1"]),
        ("k=${oc.env:HOME}", ["${oc.env:HOME}"]),
    ],
)
def test_override_values(word, values):
    assert list(read_words([word]).values.values()) == [values]


KEYS = ["seed", "tol", "problem", "network", "weights", "weights.a", "test.grid", "problem.domain.center.0"]
KEYS += [
    "~seed",
    "~problem",
    "~network",
    "+network.x.y",
    "problem.",
    "+problem.kind",
    "experiment",
    "network[0]",
]
VALUES = ["1", "-1", "null", "[]", "{}", "{a:1}", "[[1]]", "mlp", "", "nan", "f(", "range(0)", "glob(*)", "'"]


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), min_size=1, max_size=2))
def test_any_override_is_a_job_or_a_clear_error(pairs):
    try:
        job = compose(read_words([f"{key}={value}" for key, value in pairs]).single())
    except InputError as error:
        assert any(key.strip("+~").split(".")[0].split("[")[0] in str(error) for key, _ in pairs)
    else:
        assert job.settings.seed >= 0


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pdebench summ", ["summarize"]),
        ("pdebench problem=flo", ["problem=flower"]),
        ("pdebench -m activation=tanh,sil", ["activation=tanh,silu"]),
        ("pdebench network=mlp network.wid", ["network.width="]),
        ("pdebench problem=hjb problem.define.l", ["problem.define.lam="]),
        ("pdebench check ellip", ["ellipsoid"]),
        ("pdebench eval ", []),
    ],
)
def test_completions(line, offered):
    assert completions(line) == offered
