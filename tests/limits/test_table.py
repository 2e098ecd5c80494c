"""The docs' tables of limits and the tests in this folder name the same rows."""

from importlib import import_module
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = {
    "C++": "cpp",
    "Operators": "operators",
    "Rules": "rules",
    "Tiling": "tiling",
    "Traces": "advisor",
    "Validation": "validation",
}


def limits_on(page):
    section = (ROOT / f"docs/{page}.md").read_text().partition("# Limits\n")[2].partition("\n#")[0]
    lines = (line for line in section.splitlines() if line.startswith("| "))
    return [tuple(map(str.strip, line.strip("|").split("|"))) for line in lines]


ROWS = limits_on("limits") + [(area, *row) for area in PAGES for row in limits_on(PAGES[area])]


def marks_of(test):
    for mark in getattr(test, "pytestmark", []):
        yield mark
        if mark.name == "parametrize":
            yield from (own for case in mark.args[1] for own in getattr(case, "marks", []))


@pytest.fixture(scope="module")
def tried():
    names = (path.stem for path in Path(__file__).parent.glob("test_*.py"))
    members = (vars(import_module(f"tests.limits.{name}")).items() for name in names)
    tests = (test for each in members for name, test in each if name.startswith("test_"))
    return {mark.args for test in tests for mark in marks_of(test) if mark.name == "refusal"}


def test_each_refusal_in_the_table_is_tried(tried):
    refusals = {(area, what) for area, what, _, past_it in ROWS if "refused" in past_it.lower()}
    assert len(refusals) > 50
    assert sorted(refusals - tried) == []


def test_each_limit_that_is_tried_is_in_the_table(tried):
    assert sorted(tried - {row[:2] for row in ROWS}) == []
