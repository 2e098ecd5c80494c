import json
import os
import re
import subprocess
from itertools import product

import pytest
import yaml
from msgspec.structs import replace

from rules_app.engine import peer
from rules_app.engine.loading import STARTER_FILE, parse_rulebook, read_rulebook
from rules_app.engine.patterns import parse_pattern
from rules_app.engine.peer import expand, export_for_peer
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Entry
from rules_app.engine.versions import VersionPair
from rules_app.engine.writer import canonical, write_entries
from tests.rules_app.rule_files import FLAWED, RULES, entry, patterns_for

BOOK = parse_rulebook(RULES, "")
AWKWARD = [
    replace(entry(1, "8.10", **{"null": "*-a", "a: #b": "yes", "归一": "1.0"}), torch=("2.10",)),
    Entry(2, section_parents={"aten": 1}, changes=entry(2, "", null=None).changes),
]


@pytest.mark.parametrize("entries", [BOOK.entries, parse_rulebook(FLAWED, "").entries, AWKWARD])
def test_an_export_reads_back_to_the_same_entries(entries):
    again = parse_rulebook(write_entries(entries), "").entries
    assert list(map(canonical, again)) == list(map(canonical, entries))


def accepted(pattern):
    steps = parse_pattern(pattern)
    regex = "".join(f"[{''.join(step.names)}]{{{step.least},{step.most}}}" for step in steps)
    words = ("".join(word) for size in range(6) for word in product("abc", repeat=size))
    return {word for word in words if re.fullmatch(regex, word)}


@pytest.mark.parametrize("pattern", ["(a|b)-c", "(a|b){0,1}-(c){1,2}", "c - (a|b){1,3}-(a|c)?"])
def test_an_expansion_accepts_the_same_sequences(pattern):
    assert "|" not in "".join(expand(pattern))
    assert set().union(*map(accepted, expand(pattern))) == accepted(pattern)


def test_the_peer_export_is_flat_with_fallbacks_written_out():
    text = export_for_peer(BOOK).text
    entries = yaml.safe_load(text)
    pairs = [(item["cann_version"], item["torch_version"]) for item in entries]
    assert len(set(pairs)) == len({item["unique_id"] for item in entries}) == len(entries)
    assert {("8.0.RC2", "2.1.0"), ("8.0.0", "2.10")} <= set(pairs)
    assert "inherit" not in text
    assert patterns_for(parse_rulebook(text, ""), "8.0.RC2")["npu.swiglu"] == [
        "(chunk)-silu-mul",
        "(slice)-silu-mul",
    ]


def test_what_the_peer_cannot_match_is_left_out_and_listed():
    book = Rulebook([entry(0, "8.0.0", a="x-*-y x-y", b="(x|y){0,11}")])
    text, left_out = export_for_peer(book)
    assert left_out == [("a", "x-*-y"), ("b", "(x|y){0,11}")]
    assert patterns_for(parse_rulebook(text, ""), "8.0.0") == {"a": ["x-y"]}


ASK_PEER = """
import json, sys
from msprof_analyze.advisor.common.enum_params_parser import EnumParamsParser
from msprof_analyze.advisor.common.timeline.fusion_ops_db import init_timeline_ops_db

def rules(cann, torch):
    sections = init_timeline_ops_db(cann, "pytorch", torch).fusion_operator
    return {api: texts for apis in sections.values() for one in apis for api, texts in one.items()}

options = [EnumParamsParser().get_options(name) for name in ("cann_version", "torch_version")]
print(json.dumps([options, [rules(*pair) for pair in json.loads(sys.argv[1])]]))
"""


@pytest.fixture
def ask_peer(tmp_path):
    """The rules that the real msprof-analyze has in effect, for each pair, given a rule file."""
    python = os.environ.get("OPATLAS_PEER_PYTHON")
    if not python:
        pytest.skip("outside data: OPATLAS_PEER_PYTHON names no interpreter with msprof-analyze")

    def ask(text, pairs):
        (tmp_path / peer.FILE_NAME).write_text(text)
        environment = os.environ | {"ADVISOR_RULE_PATH": str(tmp_path), "HOME": str(tmp_path)}
        command = [python, "-c", ASK_PEER, json.dumps(pairs)]
        output = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
        options, answers = json.loads(output.splitlines()[-1])
        assert options == [list(peer.ACCEPTED_CANN), list(peer.ACCEPTED_TORCH)]
        return answers

    return ask


def expanded(book, pair):
    rules = book.find(*pair)
    return {
        rule.api: [one for pattern in rule.patterns for one in expand(pattern)]
        for rule in (rules.rules if rules else [])
    }


def check_peer_agrees(book, ask_peer):
    pairs = [*book.claims, *product(peer.ACCEPTED_CANN, peer.ACCEPTED_TORCH)]
    assert ask_peer(export_for_peer(book).text, pairs) == [expanded(book, pair) for pair in pairs]


@pytest.mark.parametrize("text", [RULES, FLAWED], ids=["clean", "flawed"])
def test_the_peer_has_the_same_rules_in_effect(text, ask_peer):
    check_peer_agrees(parse_rulebook(text, ""), ask_peer)


@pytest.mark.parametrize(
    "name", ["samples/timeline_fusion_ops.yaml", "rules/rules_with_alternation.yaml"]
)
def test_the_peer_has_the_same_rules_from_a_vendor_file(name, shared, ask_peer):
    check_peer_agrees(read_rulebook(shared / name), ask_peer)


def test_the_peer_finds_a_new_release_under_a_version_that_it_accepts(ask_peer):
    book, release = read_rulebook(STARTER_FILE), VersionPair("8.1.RC1", "2.5.1")
    text = export_for_peer(book, peer.Filing(release)).text
    assert ask_peer(text, [peer.DEFAULT_PAIR]) == [expanded(book, release)]


def test_the_peer_inherits_sections_in_the_same_way(ask_peer):
    text = RULES.replace("(chunk|slice)", "chunk") + (
        "- {cann_version: 8.1.0, torch_version: 2.1.0, unique_id: 3, operator_rules:"
        " {aten: {add: {other: x}}}}\n"
        "- {cann_version: 8.2.0, torch_version: 2.1.0, unique_id: 4, inherit_unique_id: 2,"
        " operator_rules: {aten: {add: {early: x}, inherit_unique_id: 3, overwrite: {late: y}},"
        " Optimizer: {inherit_unique_id: 3}}}\n"
    )
    ours = patterns_for(parse_rulebook(text, ""), "8.2.0")
    assert list(ours) == ["other", "late", "npu.FusedAdam"]
    assert ask_peer(text, [("8.2.0", "2.1.0")]) == [ours]
