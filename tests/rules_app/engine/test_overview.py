import pytest

from rules_app.engine.loading import parse_rulebook
from rules_app.engine.overview import build_matrix, build_tree
from rules_app.engine.playground import example_run, find_hits, read_operators
from rules_app.engine.rulebook import Rulebook
from tests.rules_app.rule_files import RULES, entry

BOOK = parse_rulebook(RULES, "")
IN_EFFECT = BOOK.in_effect("8.0.RC1", "2.1.0").rules


def test_each_node_tells_what_it_adds_overrides_and_drops():
    _, second, third = ({d.api: d.kind for d in node.diffs} for node in build_tree(BOOK))
    assert second == {"npu.rms_norm": "changed", "npu.swiglu": "added"}
    assert third == {"npu.gelu": "dropped"}


def test_descendants_follow_their_parent():
    entries = [entry(0, "7.0"), entry(1, "7.1", 0), entry(2, "8.0", 0), entry(3, "7.1", 1)]
    nodes = [(node.at, node.depth, bool(node.serves)) for node in build_tree(Rulebook(entries))]
    assert nodes == [(0, 0, True), (1, 1, False), (3, 2, True), (2, 1, True)]


def test_the_matrix_shows_when_each_api_arrived():
    assert {row.api: list(row.states.values()) for row in build_matrix(BOOK, "2.1.0")} == {
        "npu.rms_norm": ["added", "changed", "kept"],
        "npu.gelu": ["added", "kept", "dropped"],
        "npu.swiglu": ["absent", "added", "kept"],
        "npu.FusedAdam": ["added", "kept", "kept"],
    }


def test_the_latest_columns_are_still_against_the_version_before():
    assert [row.states for row in build_matrix(BOOK, "2.1.0", latest=1)] == [
        {"8.0.0": state} for state in ("kept", "kept", "dropped", "kept")
    ]


def hits(text):
    found = find_hits(read_operators(text, IN_EFFECT), IN_EFFECT)
    return {hit.rule.api: hit.matches for hit in found}


@pytest.mark.parametrize(
    "text",
    ["add slice silu mul", "['aten::add', 'aten::slice',\r\n'silu', 'mul']", "add->slice→silu-mul"],
)
def test_the_playground_takes_names_as_they_are_pasted(text):
    assert hits(text) == {"npu.swiglu": [[1, 2, 3]]}


def test_each_section_sees_only_its_own_operators():
    assert hits("chunk Adam.step silu mul Optimizer.step#gelu") == {
        "npu.swiglu": [[0, 2, 3]],
        "npu.FusedAdam": [[1]],
    }


def test_the_example_matches_its_rules():
    assert set(hits(example_run(IN_EFFECT))) == {rule.api for rule in IN_EFFECT}
