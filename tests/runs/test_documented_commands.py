"""Every command in the README and the docs parses, and its settings exist. Nothing is solved."""

import re
import shlex
from pathlib import Path

import pytest

from pdebench.cli.hydra_settings import HydraSettings
from pdebench.cli.overrides import read_words
from pdebench.cli.parser import parse_command
from pdebench.configuration.compose import compose

ROOT = Path(__file__).parents[2]
PAGES = "".join(page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
SCRIPTS = "".join(re.findall(r"```(?:sh|bash)\n(.*?)```", PAGES, re.DOTALL)).replace("\\\n", " ")
LINES = re.findall(r"^(?:pdebench|scripts/run) (.*)", SCRIPTS, re.MULTILINE)


@pytest.mark.parametrize("line", LINES)
def test_documented_command(line):
    command = parse_command(shlex.split(line.partition(" > ")[0], comments=True))
    if command.handler == "run:run":
        words = read_words(command.overrides)
        HydraSettings(words.for_hydra, command.multirun)
        for overrides in words.combinations() if command.multirun else [words.single()]:
            if not str(overrides.get("problem")).endswith(".yaml"):  # the reader's own file
                assert compose(overrides).settings
