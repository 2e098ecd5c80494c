"""The docs' tables of limits agree with the source, and with the tests in this folder."""

import ast
import inspect
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.conftest import ROOT
from tests.limits.figures import figures_in, limits_in, numbers_in

# Each area's pages, and where its limits are set. docs/limits.md names the area in each row.
AREAS = {
    "C++": (["cpp"], ["cpp_eval"]),
    "Operators": (["operators", "aclnn", "porting"], ["ops_app/catalogue"]),
    "Rules": (["rules", "dataflow-rules"], ["rules_app"]),
    "Tiling": (["tiling"], ["tiling_app"]),
    "Traces": (["traces", "advisor"], ["traces_app", "rules_app/advisor"]),
    "Validation": (["validation", "cases"], ["ops_app/validation"]),
}
OTHER_SOURCES = {"Retention": ["dashboard", "ops_app/validation", "traces_app"]}
# Their tests go far past the limit and name no figure, so only the source vouches for it.
TRIED_FAR_PAST = {
    ("C++", "Processor time, per file"),
    ("Operators", "URL of a porting report"),
    ("Rules", "Expansions of one pattern in a `--peer` export"),
    ("Traces", "Work to read a `.db`"),
    ("Traces", "`profiler_info*.json`"),
    ("Traces", "`kernel_details.csv`"),
    ("Validation", "Memory of a command or script"),
}


class Row(NamedTuple):
    area: str
    what: str
    limit: str
    past_it: str

    @property
    def figures(self):
        """Empty for a limit that follows from others, which the docs give only roughly."""
        is_rough = self.limit.startswith(("About", "Depends"))
        return set() if is_rough else set(figures_in(self.limit))


def table_on(page):
    text = "".join(path.read_text() for path in ROOT.glob(f"docs/{page}.md"))
    section = text.partition("# Limits\n")[2].partition("\n#")[0]
    lines = [line for line in section.splitlines() if line.startswith("| ")]
    return [list(map(str.strip, line.strip("|").split("|"))) for line in lines[1:]]


ROWS = [Row(*cells) for cells in table_on("limits")]
ROWS += [
    Row(area, *cells)
    for area, (pages, _) in AREAS.items()
    for page in pages
    for cells in table_on(page)
]


def marks_of(test):
    for mark in getattr(test, "pytestmark", []):
        yield mark
        if mark.name == "parametrize":
            yield from (own for case in mark.args[1] for own in getattr(case, "marks", []))


@pytest.fixture(scope="module")
def tests_by_row():
    found = defaultdict(list)
    for path in Path(__file__).parent.glob("test_*.py"):
        for name, test in vars(import_module(f"tests.limits.{path.stem}")).items():
            for mark in marks_of(test) if name.startswith("test_") else ():
                if mark.name == "refusal":
                    found[mark.args].append(test)
    return found


@cache
def limits_of(area):
    folders = AREAS[area][1] if area in AREAS else OTHER_SOURCES.get(area, ["dashboard"])
    return {number for folder in folders for number in limits_in(ROOT / folder)}


def numbers_of(test):
    """Those in its source, and in the short texts of its `pytest.param` cases."""
    yield from numbers_in(ast.parse(inspect.getsource(test)), test.__globals__)
    cases = (case for mark in marks_of(test) if mark.name == "parametrize" for case in mark.args[1])
    for value in (value for case in cases for value in getattr(case, "values", ())):
        if isinstance(value, str) and len(value) < 500:
            yield from figures_in(value)


def figures_tried(row, tests):
    """A test may name a limit, or the first value past it."""
    numbers = {number for test in tests for number in numbers_of(test)}
    return {figure for figure in row.figures if {figure - 1, figure, figure + 1} & numbers}


def test_each_refusal_in_the_table_is_tried(tests_by_row):
    refusals = {row[:2] for row in ROWS if "refused" in row.past_it.lower()}
    assert len(refusals) > 50
    assert sorted(refusals - tests_by_row.keys()) == []


def test_each_limit_that_is_tried_is_in_the_table(tests_by_row):
    assert sorted(tests_by_row.keys() - {row[:2] for row in ROWS}) == []


def test_each_figure_is_set_in_its_areas_source_or_is_tried(tests_by_row):
    unfounded = {
        row[:2]: row.figures
        - limits_of(row.area)
        - figures_tried(row, tests_by_row.get(row[:2], []))
        for row in ROWS
    }
    assert {row: figures for row, figures in unfounded.items() if figures} == {}


def test_each_rows_tests_try_a_figure_that_it_states(tests_by_row):
    rows = (row for row in ROWS if row.figures and row[:2] in tests_by_row.keys() - TRIED_FAR_PAST)
    assert [row[:3] for row in rows if not figures_tried(row, tests_by_row[row[:2]])] == []
