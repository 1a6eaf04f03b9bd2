"""Every example in a docstring, in the README or in docs/ runs."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

from luffa.lab.extras import MissingExtraError

ROOT = Path(__file__).parents[1]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def modules_with_examples():
    for layer in ("luffa", "lab", "analysis", "evaluation", "reproduce", "course"):
        for path in sorted((ROOT / layer).rglob("*.py")):
            if ">>>" in path.read_text("utf-8"):
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
                yield name if layer == "luffa" else f"luffa.{name}"


def run_examples(tests):
    runner = doctest.DebugRunner(optionflags=FLAGS)
    try:
        for test in tests:
            runner.run(test)
    except doctest.DocTestFailure as failure:
        pytest.fail(f"{failure.example.source}expected:\n{failure.example.want}got:\n{failure.got}", pytrace=False)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    assert runner.tries


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_docstrings(name):
    try:
        run_examples(doctest.DocTestFinder().find(importlib.import_module(name)))
    except MissingExtraError as missing:
        pytest.skip(str(missing))


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```pycon" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page):
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    try:
        run_examples([doctest.DocTestParser().get_doctest(examples, {}, page.name, str(page), 0)])
    except MissingExtraError as missing:
        pytest.skip(str(missing))
