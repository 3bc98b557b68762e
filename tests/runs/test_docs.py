"""The README and the docs: commands parse, problem files solve, the tutorial runs, and links hold."""

import re
import shlex
from pathlib import Path

import pytest

import pdebench
from pdebench.cli.overrides import read_request
from pdebench.cli.parser import parse_command
from pdebench.configuration.catalog import names_in
from pdebench.configuration.compose import job_of
from pdebench.yaml_text import parse_yaml

ROOT = Path(__file__).parents[2]
FILES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = "".join(page.read_text() for page in FILES)
SCRIPTS = "".join(re.findall(r"```(?:sh|bash)\n(.*?)```", PAGES, re.DOTALL)).replace("\\\n", " ")
LINES = re.findall(r"^(?:\w+=\w+ )?(?:pdebench|scripts/run) (.*)", SCRIPTS, re.MULTILINE)
EXAMPLES = [parse_yaml(text.encode()) for text in re.findall(r"```yaml\n(.*?)```", PAGES, re.DOTALL)]


@pytest.mark.parametrize("line", LINES)
def test_documented_command(line):
    command = parse_command(shlex.split(line.partition(" > ")[0], comments=True))
    if command.handler == "run:run" and not command.config_dir:  # test_own_methods.py runs the others
        request = read_request(command)
        with request.session() as session:
            words = request.first() if command.multirun else request.single()
            if not any(".yaml" in word for word in words):  # the reader's own file
                assert job_of(session.compose(words), request).settings


@pytest.mark.parametrize("problem", [own for own in EXAMPLES if "equations" in own or "terminal" in own])
def test_documented_problem_solves(problem):
    assert pdebench.solve(problem, tol=1e-2 if "terminal" in problem else 1e-5).status == "converged"


def test_the_tutorial_runs_as_written(command, tmp_path):
    page, printed = (ROOT / "docs" / "tutorial.md").read_text(), {}
    for name, text in re.findall(r"as `(\w+\.\w+)`[^`]*```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text)
    for line in re.findall(r"^pdebench (.*)", page, re.MULTILINE):
        done = command(*shlex.split(line))
        assert done.status == 0, done.err
        printed[line.split()[0]] = done.out
    _, temperature, flux = map(float, printed["eval"].splitlines()[1].split(",")[1:])
    assert flux == pytest.approx(2000 * (temperature - 20), rel=1e-4) and 20 < temperature < 600


@pytest.mark.parametrize("page", FILES, ids=lambda page: page.name)
def test_links_hold(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_gallery_shows_every_built_in_problem():
    shown = re.findall(r"pictures/(\w+)\.png", (ROOT / "docs" / "gallery.md").read_text())
    assert sorted(shown) == names_in("problem")
