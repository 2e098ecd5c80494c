import json

import pytest

from rules_app.engine.loading import read_rulebook
from tests.rules_app.rule_files import FLAWED, RULES, patterns_for


def test_show(opatlas, write):
    show = ("rules", "show", "--rules", write(RULES), "--cann", "8.1.RC1", "--torch", "2.1.0")
    status, out, err = opatlas(*show, "--json")
    assert status == 0
    assert json.loads(out)["sections"] == {
        "aten": {"npu.rms_norm": ["pow-mean-rsqrt"], "npu.swiglu": ["(chunk|slice)-silu-mul"]},
        "Optimizer": {"npu.FusedAdam": ["Adam.step"]},
    }
    assert "nearest earlier one, CANN 8.0.0" in err
    assert "8.0.RC1 #1" in opatlas(*show).out


@pytest.mark.parametrize(
    ("text", "cann", "cause"),
    [
        (RULES, "newest", "“newest” is not a version"),
        (RULES, "6.0.0", "no rules are for"),
        (RULES.replace("gelu: gelu", "gelu: (gelu"), "8.0.0", "rules.yaml:8: step 1"),
    ],
    ids=["version", "too early", "pattern"],
)
def test_show_refuses_bad_input(opatlas, write, text, cann, cause):
    outcome = opatlas("rules", "show", "--rules", write(text), "--cann", cann, "--torch", "2.1.0")
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_lint_exits_by_severity(opatlas, write):
    assert opatlas("rules", "lint", write(FLAWED)).status == 0
    assert opatlas("rules", "lint", "--strict", write(FLAWED)).status == 1
    assert opatlas("rules", "lint", write("- [")).status == 2
    orphan = write(RULES.replace("inherit_unique_id: 1", "inherit_unique_id: 7"))
    status, out, _ = opatlas("rules", "lint", "--json", orphan)
    (problem,) = json.loads(out)["problems"]
    assert (status, problem["line"], problem["code"]) == (1, 24, "missing-parent")


def test_diff_lists_the_versions_that_an_edit_reaches(opatlas, write):
    old, new = write(RULES), write(RULES.replace("gelu: gelu", "gelu: erf-mul"), "new.yaml")
    status, out, _ = opatlas("rules", "diff", old, new, "--json")
    (change,) = json.loads(out)["changes"]
    assert status == 0
    assert {pair["cann"] for pair in change["versions"]} == {"7.0.0", "8.0.RC1"}
    assert [(rule["removed"], rule["added"]) for rule in change["rules"]] == [
        (["gelu"], ["erf-mul"])
    ]
    status, out, _ = opatlas("rules", "diff", old, new, "--exit-code")
    assert (status, out.splitlines()[-2:]) == (1, ["    - gelu", "    + erf-mul"])


def test_an_export_has_no_diff(opatlas, write):
    exported = write(opatlas("rules", "export", "--rules", write(RULES)).out, "out.yaml")
    assert opatlas("rules", "diff", "--exit-code", write(RULES), exported).status == 0


def test_export_files_rules_under_another_version(opatlas, write, tmp_path):
    out = tmp_path / "peer" / "timeline_fusion_ops.yaml"
    export = ("rules", "export", "--rules", write(RULES), "--out", out, "--peer")
    assert opatlas(*export, "--cann", "7.0.0").status == 2
    assert opatlas(*export, "--cann", "7.0.0", "--torch", "2.9").status == 0
    assert "npu.gelu" in patterns_for(read_rulebook(out), "8.0.0")


def test_without_a_file_the_default_rule_set_or_the_starter_is_used(opatlas, imported, write):
    show = ("rules", "show", "--cann", "8.0.0", "--torch", "2.1.0", "--json")
    assert "starter rules" in opatlas(*show).err
    imported(write(RULES))
    _, out, err = opatlas(*show)
    assert (list(json.loads(out)["sections"]["Optimizer"]), err) == (["npu.FusedAdam"], "")


def test_export_names_the_releases_that_the_peer_cannot_reach(opatlas, write):
    export = ("rules", "export", "--rules", write(FLAWED), "--peer")
    assert "does not accept CANN 8.1.RC1;" in opatlas(*export).err
    assert opatlas(*export, "--cann", "8.1.RC1", "--torch", "2.1.0").err == ""
