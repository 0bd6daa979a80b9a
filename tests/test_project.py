"""The docs keep up with the code."""

import doctest
import re
from pathlib import Path

import click
import pytest

from kg.graph.library import shipped_queries
from kg.graph.schema import ontology_triples
from service.cli import main

ROOT = Path(__file__).parent.parent


def names(command):
    yield from (option.opts[0] for option in command.params if isinstance(option, click.Option))
    for name, below in getattr(command, "commands", {}).items():
        yield from (name, *names(below))


def test_every_command_option_and_query_is_documented():
    page = (ROOT / "docs/command-line.md").read_text()
    assert [name for name in (*names(main), *shipped_queries()) if name not in page] == []


def test_the_docs_use_only_declared_names():
    declared = {quad.subject.value.removeprefix("urn:pathkg:dpo#") for quad in ontology_triples()}
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "queries").glob("*.rq")]
    assert {name for page in pages for name in re.findall(r"\bdpo:(\w+)", page.read_text())} <= declared


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(ROOT / page), module_relative=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert result.attempted > 0
    assert result.failed == 0
