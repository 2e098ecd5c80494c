import pytest

from dashboard.files.problems import InputError
from rules_app.engine.loading import parse_rulebook, read_rulebook
from rules_app.engine.reader import looks_like_rules, read_entries
from rules_app.engine.writer import canonical
from tests.rules_app.rule_files import RULES, patterns_for

HEAD = "- cann_version: 8.0.0\n  torch_version: 2.1.0\n  unique_id: 1\n"


def test_values_keep_their_text_and_line():
    second = read_entries(RULES, "").entries[1]
    assert (second.torch, second.line, second.changes[1].line) == (("2.1.0", "2.10"), 13, 22)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RULES,
        RULES.replace("\n", "\r\n"),
        "# Our rules\n---\n" + RULES + "\n\n",
        RULES.replace("aten:", "ATen:").replace("add:", "Add:").replace("unique_id", "Unique_ID"),
        RULES.replace("unique_id: 1", 'unique_id: "1"').replace("[npu.gelu]", "npu.gelu"),
    ],
)
def test_a_file_as_people_save_it(text, tmp_path):
    (tmp_path / "rules").write_bytes(text.encode())
    entries = read_rulebook(tmp_path / "rules").entries
    assert looks_like_rules(text)
    assert list(map(canonical, entries)) == list(map(canonical, read_entries(RULES, "").entries))


def test_verbs_apply_in_file_order():
    body = "  operator_rules: {aten: {add: {a: x, b: y}, exclude: [a, c], overwrite: {c: z}}}"
    assert patterns_for(parse_rulebook(HEAD + body, ""), "8.0.0") == {"b": ["y"], "c": ["z"]}
    assert [d.code for d in read_entries(HEAD + body, "").findings] == ["no-effect"] * 2


def test_anchors_and_merge_keys():
    text = """
    - &first {cann_version: 7.0.0, torch_version: 2.1.0, unique_id: 1,
              operator_rules: {aten: {add: {a: x}}}}
    - {<<: *first, cann_version: 8.0.0, unique_id: 2}
    """
    assert parse_rulebook(text, "").entries[1].label == "8.0.0 #2"
    assert patterns_for(parse_rulebook(text, ""), "8.0.0") == {"a": ["x"]}


def test_a_remark_is_ignored_with_a_warning():
    (finding,) = read_entries(HEAD + "  owner: compilers\n", "").findings
    assert (finding.code, finding.line) == ("unknown-key", 4)


BOMB = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "list of entries"),
        ("unique_id: 1", 1, "list of entries"),
        ("- just text", 1, "name: value"),
        ("- cann_version: 8.0.0", 1, "no unique_id"),
        ("- unique_id: -1", 1, "whole number"),
        (HEAD + "  operator_rules: [a\n", 5, "not valid YAML"),
        (HEAD + "\toperator_rules:\n", 4, "tab"),
        (HEAD.replace(": ", ":\xa0", 1), 2, "no-break space"),
        (HEAD + "  a: \x01\n", 4, "control characters"),
        (HEAD + "  inherit_id: 0\n", 4, "“inherit_id” is not known"),
        (HEAD + "  aten: {add: {a: x}}\n", 4, "“aten” is not known"),
        (HEAD + "  operator_rules: {atem: {}}\n", 4, "takes aten, Optimizer, Dequeue"),
        (HEAD + "  operator_rules: {aten: {remove: [a]}}\n", 4, "“remove” is not known"),
        (HEAD + "  operator_rules: {aten: {add: {a: x,\n    a: y}}}\n", 5, "first on line 4"),
        (HEAD + "  operator_rules: {aten: {add: {a: [[x]]}}}\n", 4, "one piece of text"),
        (HEAD + '  operator_rules: {aten: {add: {"a\\0": x}}}\n', 4, "control character"),
        pytest.param("[" * 99 + "]" * 99, 1, "nested more than", id="deep"),
        pytest.param(BOMB, 16, "counting aliases", id="aliases"),
        ("- &a [*a]", 1, "counting aliases"),
    ],
)
def test_bad_input_names_line_and_cause(text, line, cause):
    with pytest.raises(InputError) as refused:
        read_entries(text, "rules.yaml")
    (problem,) = refused.value.problems
    assert (problem.file, problem.line) == ("rules.yaml", line)
    assert cause in problem.message
