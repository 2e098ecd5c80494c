"""An export that comes back, edited or not, must not hand local edits to the vendor."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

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
    imported(edited)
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
