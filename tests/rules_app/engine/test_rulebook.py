from itertools import pairwise

import pytest

from dashboard.files.problems import InputError
from rules_app.engine.loading import STARTER_FILE, lint_text, parse_rulebook, read_rulebook
from rules_app.engine.rulebook import Rulebook
from tests.rules_app.rule_files import FLAWED, RULES, entry, patterns_for
from traces_app.engine.versions import is_version, version_key

BOOK = parse_rulebook(RULES, "rules.yaml")


def test_versions_are_ordered_as_released():
    torch = ["2.1.0", "2.1.0.post2", "2.1.0.post10", "2.9", "2.10"]
    cann = ["7.0.0", "8.0.T13", "8.0.RC3", "8.0.RC3.alpha002", "8.0.RC10", "8.0.0", "8.1.RC1"]
    for versions in (torch, cann):
        assert all(version_key(a) < version_key(b) for a, b in pairwise(versions))
    assert version_key("8.0.rc1") == version_key("8.0.RC1")
    assert not any(map(is_version, ["", "8", "latest", "8.0.0\n", "8.0 .0", "1." + "1" * 99]))


def test_verbs_apply_down_the_chain():
    assert patterns_for(BOOK, "8.0.0") == {
        "npu.rms_norm": ["pow-mean-rsqrt"],
        "npu.swiglu": ["(chunk|slice)-silu-mul"],
        "npu.FusedAdam": ["Adam.step"],
    }
    assert [rule.entry for rule in BOOK.in_effect("8.0.0", "2.1.0").rules] == [1, 1, 0]
    assert patterns_for(BOOK, "7.0.0")["npu.gelu"] == ["gelu"]


@pytest.mark.parametrize(
    ("asked", "used"),
    [
        (("8.0.RC3", "2.1.0"), ("8.0.RC1", "2.1.0")),
        (("8.0.RC1", "2.9"), ("8.0.RC1", "2.1.0")),
        (("8.0.RC1", "2.11.0+cpu"), ("8.0.RC1", "2.10")),
        (("9.0.0", "2.10"), ("8.0.0", "2.1.0")),
    ],
)
def test_a_version_without_an_entry_falls_back_and_says_so(asked, used):
    rules = BOOK.in_effect(*asked)
    assert rules.used == used
    assert f"CANN {used[0]} with torch {used[1]}" in str(rules.fallback)


def test_another_spelling_is_no_fallback():
    assert BOOK.in_effect("8.0.rc1", "2.1").fallback is None


def test_a_version_before_every_entry_is_refused():
    with pytest.raises(InputError, match=r"the earliest are for CANN 7\.0\.0"):
        BOOK.in_effect("7.0.RC1", "2.1.0")


def test_a_shared_id_and_a_shared_version_lose_nothing():
    book = parse_rulebook(FLAWED, "flawed.yaml")
    assert list(patterns_for(book, "8.0.RC1")) == ["a"]
    assert list(patterns_for(book, "8.1.RC1")) == ["b", "c"]


def test_the_descendant_serves_a_shared_version_wherever_it_stands():
    book = Rulebook([entry(2, "8.0.0", 1, b="y"), entry(1, "8.0.0", a="x")])
    assert list(patterns_for(book, "8.0.0")) == ["a", "b"]


def test_a_section_parent_replaces_what_came_before_it():
    text = RULES.replace(
        "      exclude: [npu.gelu]\n",
        "      add: {early: x}\n      inherit_unique_id: 0\n      exclude: [npu.gelu]\n",
    )
    assert patterns_for(parse_rulebook(text, ""), "8.0.0") == {
        "npu.rms_norm": ["(pow){0,1}-mean-rsqrt", "square-mean-rsqrt"],
        "npu.FusedAdam": ["Adam.step"],
    }


def test_the_starter_rules_are_clean():
    assert lint_text(STARTER_FILE.read_text(), "") == []


def test_the_vendor_file(shared):
    book = read_rulebook(shared / "samples" / "timeline_fusion_ops.yaml")
    counts = {cann: len(patterns_for(book, cann)) for cann in book.cann_versions}
    assert len(book.entries) == 7
    assert counts == {
        "6.3.RC2": 13,
        "7.0.RC1": 15,
        "7.0.0": 17,
        "8.0.RC1": 21,
        "8.0.RC3": 24,
        "8.0.0": 21,
    }


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        (("", ""), ("8.0.0", "2.1.0")),
        (("7.0.0", ""), ("7.0.0", "2.9")),
        (("8.0.RC2", ""), ("8.0.RC2", "2.10")),
        ((" 9.0 ", "2.6"), ("9.0", "2.6")),
    ],
)
def test_a_blank_version_is_the_latest_that_goes_with_the_other(given, filled):
    assert parse_rulebook(RULES, "").fill_in(*given) == filled
