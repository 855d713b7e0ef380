"""The examples in the docs and docstrings run, and the docs' links and lists are true."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import cnviz
from cnviz import language, text
from cnviz.cli import main
from cnviz.read_options import NON_WORDS
from cnviz.rules import interpretation, lint, wording
from cnviz.rules.built_ins import numerals
from tests.helpers import ROOT, SAMPLE
from tools import write_glossary

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def beside_the_sample(cli):
    Path("sample_data").symlink_to(SAMPLE)


@pytest.mark.parametrize("block", blocks("reference/commands.md", "console"))
def test_commands(block, cli):
    for example in block.split("$ cnviz ")[1:]:
        line, _, shown = example.partition("\n")
        assert doctest.OutputChecker().check_output(shown, cli(*shlex.split(line)).stdout, doctest.ELLIPSIS)


def test_python_examples():
    results = [doctest.testfile(str(ROOT / "docs" / "reference/api.md"), module_relative=False, encoding="utf-8")]
    results += map(doctest.testmod, (text, language, numerals, interpretation, wording))
    assert all(result.attempted and not result.failed for result in results)


def test_the_example_rule_file():
    example, *others = blocks("reference/rules.md", "yaml")
    assert others and not any(map(lint.check, [example, *others]))
    assert cnviz.parse_rules(example).read("un très grand").interpretation == "Commande(taille=grand)"


@pytest.mark.parametrize("page", ["linguists.md", "teachers.md"])
def test_the_app_takes_the_options_shown(page):
    (example,) = blocks(page, "sh")
    known = {name for option in main.commands["app"].params for name in option.opts}
    assert set(re.findall(r"--[\w-]+", example)) <= known


def test_ci_runs_the_readmes_test_command():
    (line,) = re.findall(r".*pytest", (ROOT / "README.md").read_text("utf-8"))
    assert line in (ROOT / ".ci" / "run").read_text().splitlines()


def test_the_list_of_non_words():
    listed = re.search(
        r"usual non-words are `(.*?)`", (ROOT / "docs" / "reference/formats.md").read_text("utf-8"), re.DOTALL
    )
    assert tuple(listed[1].split()) == NON_WORDS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_glossary_is_that_of_the_pages():
    assert write_glossary.PAGE.read_text("utf-8") == write_glossary.page(), "run python tools/write_glossary.py"
