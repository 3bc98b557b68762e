import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdebench.cli.completion import completions
from pdebench.cli.overrides import read_words
from pdebench.configuration import catalog
from pdebench.configuration.amend import amended
from pdebench.configuration.compose import compose, job_of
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
    if name in catalog.read_conf("papers"):
        assert compose({"problem": name, "experiment": "paper"}).source.label == name


def test_a_papers_settings_follow_the_choices_and_yield_to_the_user():
    def settings(**overrides):
        return compose({"problem": "petal", "experiment": "paper", **overrides}).settings.as_dict()

    assert (settings()["optimizer"]["rate"], settings()["network"]["depth"]) == (5e-3, 3)
    assert settings(optimizer="sgd")["optimizer"]["rate"] == 1e-5
    assert settings(optimizer="lm")["optimizer"]["steps"] is None
    assert settings(network="resnet")["network"]["width"] == 15
    assert settings(network="rbf")["optimizer"]["name"] == "lstsq"
    assert settings(**{"optimizer.rate": 2, "weights.é": 2})["optimizer"]["rate"] == 2
    assert settings(**{"weights.é": 2})["weights"] == {"boundary": 1000, "é": 2}


@pytest.mark.parametrize("problem", ["circle", "flower", "ellipsoid"])
@pytest.mark.parametrize("optimizer", ["lm", "adam"])
def test_the_activation_changes_nothing_else(problem, optimizer):
    row = {"problem": problem, "experiment": "paper", "optimizer": optimizer}
    first, *others = (
        compose(row | {"activation": own}).settings.as_dict() | {"activation": None}
        for own in ("tanh", "sigmoid", "silu")
    )
    assert others == [first, first]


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
    request = read_words([word])
    rows = request.combinations({}, None)
    assert [own for row in rows for own in request.overrides_of(row).values()] == values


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


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), min_size=1, max_size=2))
def test_any_override_is_a_job_or_a_clear_error(pairs):
    try:
        request = read_words([f"{key}={value}" for key, value in pairs])
        with request.session() as session:
            job = job_of(session.compose(request.single()), request)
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
