import pytest
from msgspec.structs import replace

from rules_app.engine import lint
from rules_app.engine.lint import find_errors, find_warnings
from rules_app.engine.loading import lint_text
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Change, Entry
from tests.rules_app.rule_files import FLAWED, RULES, entry

ROOT = entry(0, "7.0.0", a="x")


def test_a_clean_file():
    assert lint_text(RULES, "") == []


def test_a_bad_pattern_is_reported_on_its_own_line():
    (error,) = lint_text(RULES.replace(' "square-mean', '\n          "square--mean'), "")
    assert error.line == 8
    assert "step 2 is empty (in the pattern “square--mean-rsqrt” of" in str(error.message)


def test_the_two_duplicates_are_warnings_that_name_both_entries():
    shared_id, shared_version = lint_text(FLAWED, "")
    assert (shared_id.code, shared_id.line, shared_id.entries) == ("duplicate-id", 2, (0, 1))
    assert "their rules differ" in str(shared_id.message)
    assert (shared_version.code, shared_version.entries) == ("duplicate-version", (2, 3))
    assert "the same rules" in str(lint_text(FLAWED.replace("b: y", "a: x"), "")[0].message)


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ([entry(1, "8.0.0", 9)], "missing-parent"),
        ([replace(ROOT, section_parents={"aten": 9})], "missing-parent"),
        ([entry(1, "8.0.0", 1)], "cycle"),
        ([replace(ROOT, section_parents={"aten": 1}), entry(1, "8.0.0", 0)], "cycle"),
        ([ROOT, entry(1, "8.0.0", 0), entry(2, "8.0", 0)], "ambiguous-version"),
        ([entry(1, "newest")], "bad-version"),
        ([Entry(1, cann=("8.0.0",))], "bad-version"),
        ([entry(1, "8.0.0", a="x--y")], "bad-pattern"),
        ([Entry(1, changes=(Change("aten", "add", "a"),))], "bad-pattern"),
    ],
)
def test_errors(entries, code):
    assert [finding.code for finding in find_errors(entries)] == [code]


@pytest.mark.parametrize(
    ("child", "code"),
    [
        (entry(1, "8.0.0", 0, a="y"), "wrong-verb"),
        (Entry(1, changes=(Change("aten", "overwrite", "b", ("x",)),)), "wrong-verb"),
        (entry(1, "8.0.0", 0, b=None), "no-effect"),
        (Entry(1, section_parents={"Optimizer": 0}), "no-effect"),
        (entry(1, "8.0.0", 0, b="aten::mul-aten::add"), "never-matches"),
    ],
)
def test_warnings(child, code):
    assert [finding.code for finding in find_warnings(Rulebook([ROOT, child]))] == [code]


def test_the_longest_chain_resolves():
    last = lint.MAX_ENTRIES - 1
    entries = [entry(n, f"8.{n}.0", n - 1, **{f"api{n}": "x"}) for n in range(last, 0, -1)] + [ROOT]
    assert find_errors(entries) == []
    assert len(Rulebook(entries).in_effect(f"8.{last}.0", "2.1.0").rules) == lint.MAX_ENTRIES
