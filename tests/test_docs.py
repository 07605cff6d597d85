"""The documentation's examples run, and name only options that exist."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.screening import screener

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_THAT_NEED_ONLY_EXAMPLES = [
    "README.md",
    "docs/screening.md",
    "docs/screening-day.md",
    "docs/survey.md",
]


@pytest.fixture
def beside_examples(default_model, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """The words after `dentalscreen` in each shell command."""
    text = "\n".join(blocks(page, "sh|bash|console")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|[ /])dentalscreen ([a-z][^|>&;\n]*)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("name", PAGES_THAT_NEED_ONLY_EXAMPLES)
def test_snippets_run(beside_examples, name):
    page = ROOT / name
    runnable = [words for words in commands(page) if words[1:2] in (["examples"], ["examples/"])]
    python = "\n".join(blocks(page, "python"))
    assert runnable or python
    for words in runnable:
        assert CliRunner().invoke(app, words).exit_code == 0, words
    exec(python, {})


def test_docstring_examples_run(beside_examples):
    outcome = doctest.testmod(screener)
    assert outcome.attempted > outcome.failed == 0


def test_documented_commands_and_options_exist():
    known = {
        name: {"--help", *(option for parameter in command.params for option in parameter.opts)}
        for name, command in typer.main.get_command(app).commands.items()
    }
    documented = [(page.name, words) for page in PAGES for words in commands(page)]
    assert documented
    for page, (command, *words) in documented:
        options = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert options <= known[command], page
