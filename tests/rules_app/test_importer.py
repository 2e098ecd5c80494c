from importlib import import_module

import pytest
from django.apps import apps

from dashboard.importing.importers import STARTER, Batch, OnClash, SourceFile
from dashboard.importing.pipeline import import_paths, parse, store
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
    assert [warning["line"] for warning in first["warnings"]] == [2, 4, None]
    assert first["warnings"][-1]["message"] == "the default rule set is still a"


def test_only_the_first_real_import_becomes_the_default_unasked(imported, write):
    def default_after(path, **options):
        imported(path, **options)
        return RuleSet.objects.default().name

    assert default_after(STARTER_FILE, release=STARTER) == "Starter rules"
    assert default_after(write(RULES, "a.yaml")) == "a"
    assert default_after(write(NEWER, "a (1).yaml")) == "a"
    assert default_after(write(RULES, "a.yaml"), release="8.5") == "a"
    assert default_after(write(NEWER, "a (1).yaml"), make_default=True) == "a (1)"
    assert default_after(write(NEWER, "a.yaml")) == "a (1)"


def test_an_import_does_not_take_the_place_of_a_deleted_default(imported, write):
    for name in "abc":
        imported(write(RULES, f"{name}.yaml"))
    RuleSet.objects.default().delete()
    imported(write(RULES, "d.yaml"))
    assert RuleSet.objects.default().name == "b"


def test_an_upgrade_keeps_a_default_that_nobody_chose(db):
    for slug in ("old", "new"):
        RuleSet.objects.create(name=slug, slug=slug)
    import_module("rules_app.migrations.0003_location").keep_the_default(apps, None)
    assert RuleSet.objects.default().slug == "new"


def test_a_namesake_from_another_path_is_added_beside(team, imported, write):
    assert not imported(write(RULES, "copy/team.yaml"))["changed"]
    (item,) = imported(write(FLAWED, "fork/team.yaml"))["items"]
    assert (item["title"], head().number, RuleSet.objects.default()) == ("team-2", 1, team)


def test_a_moved_file_updates_its_rule_set_once_the_user_says_so(team, imported, write):
    imported(write(RULES, "moved/team.yaml"), on_clash=OnClash.REPLACE)
    imported(write(NEWER, "moved/team.yaml"))
    assert (RuleSet.objects.count(), stored_patterns("7.0.0")["npu.relu"]) == (1, ["relu"])


def test_two_folders_with_a_file_of_one_name_both_go_in(imported, write):
    folders = write(RULES, "old/team.yaml").parent, write(FLAWED, "new/team.yaml").parent
    assert [item["title"] for item in imported(*folders)["items"]] == [
        "old/team.yaml",
        "new/team.yaml",
    ]


def upload(path, **options):
    batch = Batch(**options)
    return store(parse([SourceFile(path, path.name)], batch), batch)


def test_an_upload_of_a_namesake_asks_first(team, write):
    assert upload(write(RULES, "up/team.yaml"))["questions"] == []
    path = write(RULES.replace("Adam.step", "Lamb.step"), "up/team.yaml")
    (question,) = upload(path)["questions"]
    assert question["removed"] == ["npu.FusedAdam: Adam.step (CANN 7.0.0, 8.0.RC1, 8.0.0)"]
    assert (question["updated"], head().number) == (["7.0.0 #0"], 1)
    upload(path, agreed=[question["key"]])
    assert stored_patterns("7.0.0")["npu.FusedAdam"] == ["Lamb.step"]


def test_keeping_both_twice_makes_one_more_rule_set(team, write):
    for _ in range(2):
        upload(write(NEWER, "up/team.yaml"), on_clash=OnClash.KEEP_BOTH)
    assert [each.name for each in RuleSet.objects.all()] == ["team", "team-2"]


def test_a_path_asks_before_it_removes_what_another_file_brought(team, imported, write):
    upload(write(NEWER, "up/team.yaml"), on_clash=OnClash.REPLACE)
    assert not imported(write(RULES, "team.yaml"))["changed"]
    edited = write(RULES.replace("Adam.step", "Lamb.step"), "team.yaml")
    (question,) = import_paths([edited], Batch())["questions"]
    assert "npu.relu (CANN 7.0.0, 8.0.RC1, 8.0.0)" in question["removed"]
    imported(edited, on_clash=OnClash.KEEP_BOTH)
    patterns = stored_patterns("7.0.0")
    assert (patterns["npu.relu"], "Lamb.step" in patterns["npu.FusedAdam"]) == (["relu"], True)


def test_a_rule_set_of_an_earlier_release_learns_its_path(team, imported, write):
    RuleSet.objects.update(location="", location_content=None)
    assert import_paths([write(NEWER, "team.yaml")], Batch())["questions"]
    assert not imported(write(RULES, "team.yaml"))["changed"]
    assert imported(write(NEWER, "team.yaml"))["changed"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_in_a_folder_is_read_in_any_usual_encoding(imported, tmp_path, encoding):
    (tmp_path / "team.yaml").write_text(f"# 团队规则\n{RULES}", encoding)
    assert imported(tmp_path)["rules"] == 3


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


def test_a_path_withdraws_what_it_brought_and_says_so(team, imported, write):
    (added,) = imported(write(NEWER, "team.yaml"))["items"]
    (withdrawn,) = imported(write(RULES, "team.yaml"))["items"]
    assert added["added"] == withdrawn["removed"] == ["npu.relu (CANN 7.0.0, 8.0.RC1, 8.0.0)"]
    assert "npu.relu" not in stored_patterns("7.0.0")
