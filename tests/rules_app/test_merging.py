"""An export that comes back, edited or not, must not hand local edits to the vendor."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.importing.importers import OnClash
from rules_app.models import RuleSet
from tests.rules_app.editor import Editor, entry_url, head, stored_patterns
from tests.rules_app.rule_files import RULES

NEWER = RULES.replace("Adam.step", "AdamW.step")


@pytest.fixture
def export(team, engineer):
    """The text of an export with three edits: an API added, one removed, and a new release."""
    editor = Editor(engineer, entry_url(0)).row("npu.mine", patterns="a-b")
    editor.row("npu.gelu", DELETE="on").save()
    Editor(engineer, "/admin/rules_app/ruleentry/add/?set=team").save(cann="9.0.0")
    return engineer.get("/rules/team/export/?format=opatlas").text


def merge(client, text, slug="team"):
    file = SimpleUploadedFile("rules.yaml", text.encode())
    return client.post(f"/api/v1/rule-sets/{slug}/merge", {"file": file})


def assert_has_edits_and_newer_file(mine, slug="team"):
    patterns = stored_patterns("7.0.0", slug)
    assert (patterns["npu.mine"], patterns["npu.FusedAdam"]) == (mine, ["AdamW.step"])
    assert "npu.gelu" not in patterns
    assert "9.0.0" in head(slug).rulebook.cann_versions


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edited_export_is_a_local_edit(export, imported, write, newline):
    edited = write(export.replace("a-b", "by-hand").replace("\n", newline), "team.yaml")
    imported(edited, on_clash=OnClash.REPLACE)
    assert not imported(edited)["changed"]
    imported(write(NEWER, "team.yaml"))
    assert_has_edits_and_newer_file(["by-hand"])


def test_an_export_that_lost_its_mark_keeps_the_edits_made_here(export, engineer):
    merge(engineer, re.sub("#.*\n", "", export))
    merge(engineer, NEWER)
    assert_has_edits_and_newer_file(["a-b"])


def test_an_export_as_a_new_rule_set_knows_the_vendors_part(export, imported, write, engineer):
    imported(write(export.replace("a-b", "by-hand"), "ours.yaml"))
    merge(engineer, NEWER, "ours")
    assert_has_edits_and_newer_file(["by-hand"], "ours")


def test_an_export_from_another_installation_is_all_local(export, imported, write):
    RuleSet.objects.all().delete()
    imported(write(export, "team.yaml"))
    imported(write(NEWER, "team.yaml"))
    patterns = stored_patterns("9.0.0")
    assert patterns["npu.mine"] == ["a-b"]
    assert patterns["npu.FusedAdam"] == ["AdamW.step", "Adam.step"]


def test_an_old_export_undoes_nothing_that_came_after_it(export, engineer):
    merge(engineer, NEWER)
    assert merge(engineer, export).json()["revision"] is None
    merge(engineer, export.replace("a-b", "by-hand"))
    assert_has_edits_and_newer_file(["by-hand"])


def test_a_second_edit_of_an_export_replaces_ones_own_but_not_anothers(export, engineer, admin):
    merge(engineer, export.replace("a-b", "first"))
    merge(engineer, export.replace("a-b", "second"))
    assert stored_patterns("7.0.0")["npu.mine"] == ["second"]
    assert "both sides" in merge(admin, export.replace("a-b", "other")).json()["notes"][0]
    assert stored_patterns("7.0.0")["npu.mine"] == ["other", "second"]


def test_the_command_marks_its_export_and_keeps_a_files_mark(export, opatlas, write):
    assert opatlas("rules", "export").out == export
    assert opatlas("rules", "export", "--rules", write(export)).out == export


def test_the_export_for_the_peer_is_never_merged(export, engineer, imported, write):
    flat = engineer.get("/rules/team/export/?format=peer").text
    assert "flattened" in merge(engineer, flat).text
    (item,) = imported(write(flat, "team.yaml"))["items"]
    assert (item["title"], head().number) == ("team for msprof-analyze", 3)


BY_HAND = (
    RULES.replace("npu.gelu: gelu", "npu.gelu: [gelu, erf-mul]\n        npu.mine: a-b")
    + "- {cann_version: 9.0.0, torch_version: 2.1.0, unique_id: 3, inherit_unique_id: 2}\n"
)


def test_what_one_vendor_file_adds_the_next_can_withdraw(team, engineer):
    second = RULES.replace("npu.gelu: gelu", "npu.gelu: gelu\n        npu.relu: relu")
    for text in (second, NEWER):
        merge(engineer, text)
    assert "npu.relu" not in stored_patterns("7.0.0")
    assert stored_patterns("7.0.0")["npu.FusedAdam"] == ["AdamW.step"]


def test_hand_edits_in_a_first_import_are_shown_before_they_go_and_can_be_kept(
    imported, write, engineer
):
    imported(write(BY_HAND, "team.yaml"))
    url = f"/admin/rules_app/ruleset/{head().rule_set_id}/merge/"
    shown = engineer.post(url, {"file": SimpleUploadedFile("v2.yaml", NEWER.encode())})
    assert "<li>npu.mine (CANN 7.0.0, 8.0.RC1, 8.0.0, 9.0.0)</li>" in shown.text

    keep = {"name": "v2.yaml", "text": NEWER, "revision": 1, "keep_removed": 1}
    assert "This removes" not in engineer.post(url, keep).text
    assert head().number == 1
    engineer.post(url, keep | {"_save": 1})
    merge(engineer, NEWER.replace("silu-mul", "silu-mul_"))
    patterns = stored_patterns("7.0.0")
    assert (patterns["npu.gelu"], patterns["npu.mine"]) == (["gelu", "erf-mul"], ["a-b"])
    assert "9.0.0" in head().rulebook.cann_versions


def test_a_hand_edit_can_be_mended_or_undone_by_hand(team, imported, write):
    for patterns in (["gelu", "erf-nul"], ["gelu", "erf-mul"], ["gelu"]):
        imported(write(RULES.replace("npu.gelu: gelu", f"npu.gelu: {patterns}"), "team.yaml"))
        assert stored_patterns("7.0.0")["npu.gelu"] == patterns


def test_an_export_at_a_path_is_compared_with_its_last_edit(export, imported, write, engineer):
    imported(write(export.replace("a-b", "first"), "ours.yaml"))
    merge(engineer, NEWER, "ours")
    imported(write(export.replace("a-b", "second"), "ours.yaml"))
    assert_has_edits_and_newer_file(["second"], "ours")


@pytest.mark.parametrize(
    "url", ["/rules/team/history/2/restore/", "/api/v1/rule-sets/team/revisions/2/restore"]
)
def test_what_an_import_removed_comes_back_for_good(imported, write, engineer, url):
    imported(write(BY_HAND, "team.yaml"))  # as the first file, it passes for the vendor's
    imported(write(NEWER, "team.yaml"))
    assert "Bring back what it removed" in engineer.get("/rules/team/history/2/").text
    engineer.post(url)
    imported(write(NEWER.replace("silu-mul", "silu-mul_"), "team.yaml"))
    patterns = stored_patterns("7.0.0")
    assert (patterns["npu.gelu"], patterns["npu.mine"]) == (["gelu", "erf-mul"], ["a-b"])
    assert patterns["npu.FusedAdam"] == ["AdamW.step", "Adam.step"]
    assert "9.0.0" in head().rulebook.cann_versions
    assert engineer.post(url).status_code == 422


def two_releases(cann="8.0.0", child="add: {b: x}", parent="a: [x, y]"):
    return (
        "- {cann_version: 7.0.0, torch_version: 2.1.0, unique_id: 0,\n"
        f"   operator_rules: {{aten: {{add: {{{parent}}}}}}}}}\n"
        f"- {{cann_version: {cann}, torch_version: 2.1.0, unique_id: 1, inherit_unique_id: 0,\n"
        f"   operator_rules: {{aten: {{{child}}}}}}}\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "restored"),
    [
        ({}, {"child": "add: {b: x}, exclude: [a]"}, {"a": ["x", "y"], "b": ["x"]}),
        ({}, {"child": "add: {b: x}, overwrite: {a: z}"}, {"a": ["z", "x", "y"], "b": ["x"]}),
        (
            {},
            {"cann": "[8.0.0, 8.1.0]", "child": "add: {b: z}"},
            {"a": ["x", "y"], "b": ["z", "x"]},
        ),
        (
            {"child": "add: {b: x}, exclude: [a]"},
            {"child": "overwrite: {a: z}"},
            {"a": ["z"], "b": ["x"]},
        ),
    ],
    ids=["excluded", "overwritten", "given another version", "no longer excluded"],
)
def test_patterns_come_back_however_they_went(imported, write, engineer, before, after, restored):
    for edition in (before, after):
        imported(write(two_releases(**edition), "team.yaml"))
    engineer.post("/api/v1/rule-sets/team/revisions/2/restore")
    assert stored_patterns("8.0.0") == restored
    assert len(head().rulebook.entries) == 2


def test_an_entry_whose_id_was_taken_comes_back_as_its_own(imported, write, engineer):
    for cann, child in (("9.0.0", "add: {mine: x}"), ("8.0.0", "add: {theirs: x}")):
        imported(write(two_releases(cann, child), "team.yaml"))
    engineer.post("/api/v1/rule-sets/team/revisions/2/restore")
    assert stored_patterns("8.0.0").keys() == {"a", "theirs"}
    assert stored_patterns("9.0.0").keys() == {"a", "mine"}
