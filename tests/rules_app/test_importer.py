from dashboard.importing.importers import STARTER, Batch
from dashboard.importing.pipeline import import_paths
from rules_app.engine.loading import STARTER_FILE
from rules_app.models import Revision, RuleSet
from tests.rules_app.editor import Editor, entry_url, head, stored_patterns
from tests.rules_app.rule_files import FLAWED, RULES

NEWER = RULES.replace("npu.gelu: gelu", "npu.gelu: gelu\n        npu.relu: relu")


def test_a_second_import_changes_nothing(imported, write):
    folder = write(RULES, "set/a.yaml").parent
    write(FLAWED, "set/b.yaml.txt")
    first = imported(folder)
    stored = list(RuleSet.objects.values())
    second = imported(folder)
    assert (first["rules"], first["changed"]) == (7, True)
    assert (second["rules"], second["changed"]) == (7, False)
    assert list(RuleSet.objects.values()) == stored
    assert Revision.objects.count() == 2
    assert [warning["line"] for warning in first["warnings"]] == [2, 4]


def test_the_default_is_the_last_imported_and_the_starter_only_alone(imported, write):
    def default_after(path, **options):
        imported(path, **options)
        return RuleSet.objects.default().name

    assert default_after(STARTER_FILE, release=STARTER) == "Starter rules"
    assert default_after(write(RULES, "a.yaml")) == "a"
    assert default_after(write(RULES, "a.yaml"), release="8.5") == "a (8.5)"
    assert default_after(write(RULES, "a.yaml")) == "a"
    assert default_after(write(NEWER), release=STARTER) == "a"


def test_files_of_one_name_stand_side_by_side(imported, write, tmp_path):
    write(RULES, "old/规则.yaml"), write(FLAWED, "new/规则.yaml")
    assert imported(tmp_path)["rules"] == 7
    assert RuleSet.objects.count() == 2
    assert not imported(tmp_path)["changed"]


def test_a_newer_file_keeps_local_edits_and_leads_to_its_diff(team, engineer, imported, write):
    keys = head().entry_keys()
    Editor(engineer, entry_url(0)).row("npu.gelu", patterns="erf-mul").save()
    assert not imported(write(RULES, "team.yaml"))["changed"]
    (item,) = imported(write(NEWER, "team.yaml"))["items"]
    patterns = stored_patterns("7.0.0")
    assert (patterns["npu.gelu"], patterns["npu.relu"]) == (["erf-mul"], ["relu"])
    assert "<ins>+        npu.relu:</ins>" in engineer.get(item["url"]).text
    assert head().entry_keys() == keys


def test_a_file_with_an_error_leaves_the_rule_set_alone(team, write):
    bad = write(NEWER.replace("relu: relu", "relu: (relu"), "team.yaml")
    (problem,) = import_paths([bad], Batch())["problems"]
    assert (problem["file"], problem["line"], head().number) == (str(bad), 9, 1)


def test_a_merge_that_would_break_the_rules_is_refused(team, engineer, write):
    Editor(engineer, "/admin/rules_app/ruleentry/add/?set=team").save(cann="9.0.0")
    rival = "- {cann_version: [8.5.0, 9.0.0], torch_version: 2.1.0, unique_id: 7}"
    problems = import_paths([write(RULES + rival, "team.yaml")], Batch())["problems"]
    assert "cannot be merged" in problems[0]["message"]
    assert head().number == 2


def test_the_vendor_file(shared, imported):
    report = imported(shared / "samples" / "timeline_fusion_ops.yaml")
    assert (report["rules"], len(report["warnings"])) == (7, 2)


def test_an_import_warns_of_the_patterns_that_it_removes(team, imported, write):
    assert imported(write(NEWER, "team.yaml"))["warnings"] == []
    (warning,) = imported(write(RULES, "team.yaml"))["warnings"]
    assert "removes patterns of npu.relu; to keep them, open revision 3" in warning["message"]
