import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rules_app.models import RuleSet
from tests.rules_app.editor import Editor, entry_url, head, stored_patterns
from tests.rules_app.rule_files import RULES

pytestmark = pytest.mark.usefixtures("team")

NEWER = RULES.replace("Adam.step", "AdamW.step")


def revert(client, number):
    return client.post(f"/rules/team/history/{number}/revert/")


def test_a_revert_undoes_one_change_and_keeps_later_ones(engineer):
    Editor(engineer, entry_url(0)).row("first", patterns="a").save()
    Editor(engineer, entry_url(0)).row("second", patterns="b").save()
    assert "<del>-        first:</del>" in engineer.get(revert(engineer, 2).url).text
    assert {"first", "second"} & set(stored_patterns("7.0.0")) == {"second"}
    assert "Reverted r2" in engineer.get("/rules/team/history/?q=engineer").text
    assert "already undone" in revert(engineer, 2).text
    assert revert(engineer, 1).status_code == 422


@pytest.mark.parametrize("patterns", ["b", "a\nb"])
def test_an_addition_that_was_edited_is_reverted_only_after_the_edit(engineer, patterns):
    Editor(engineer, entry_url(0)).row("mine", patterns="a").row("other", patterns="a").save()
    Editor(engineer, entry_url(0)).row("mine", patterns=patterns).save()
    refused = revert(engineer, 2)
    assert (refused.status_code, head().number) == (422, 3)
    assert "Revert those first" in refused.text
    assert "r2: Edited" in refused.text
    revert(engineer, 3), revert(engineer, 2)
    assert not {"mine", "other"} & stored_patterns("7.0.0").keys()


def test_a_release_that_another_inherits_from_is_not_reverted(engineer):
    for cann in ("9.0.0", "9.1.0"):
        Editor(engineer, "/admin/rules_app/ruleentry/add/?set=team").save(cann=cann)
    assert (revert(engineer, 2).status_code, head().number) == (422, 3)


def test_a_revert_that_would_only_reorder_is_refused(engineer):
    for patterns in ("typo\ngelu", "mended\ngelu"):
        Editor(engineer, entry_url(0)).row("npu.gelu", patterns=patterns).save()
    assert "already undone or replaced" in revert(engineer, 2).text


def test_a_deleted_entry_comes_back(engineer):
    before = head().rulebook.entries
    engineer.post(entry_url(2, "delete"), {"_save": 1, "revision": 1})
    revert(engineer, 2)
    assert (head().number, head().rulebook.entries) == (3, before)


def test_an_import_that_was_reverted_can_be_made_again(engineer, imported, write):
    imported(write(NEWER, "team.yaml"))
    revert(engineer, 2)
    assert stored_patterns("7.0.0")["npu.FusedAdam"] == ["Adam.step"]
    imported(write(NEWER, "team.yaml"))
    assert stored_patterns("7.0.0")["npu.FusedAdam"] == ["AdamW.step"]


def test_an_earlier_revision_can_be_browsed_but_not_edited(engineer):
    Editor(engineer, entry_url(0)).row("npu.later", patterns="a").save()
    page = engineer.get("/rules/team/?revision=1").text
    assert 'id="npurms_norm"' in page
    assert "later" not in page
    assert "/ruleentry/" not in page
    assert engineer.get("/rules/team/?revision=x").status_code == 404


def test_a_copy_is_edited_apart_and_takes_a_merge_after_a_preview(engineer):
    engineer.post("/admin/rules_app/ruleset/add/", {"name": "Ours", "copy_of": "team"})
    url = f"/admin/rules_app/ruleset/{head('ours').rule_set_id}/merge/"
    shown = engineer.post(url, {"file": SimpleUploadedFile("v2.yaml", NEWER.encode())})
    assert "<ins>+        - AdamW.step</ins>" in shown.text
    assert head("ours").number == 1

    text = shown.context["form"].cleaned_data["text"]
    engineer.post(url, {"name": "v2.yaml", "text": text, "revision": 1, "_save": 1})
    assert stored_patterns("7.0.0", "ours")["npu.FusedAdam"] == ["AdamW.step"]
    assert (head("ours").summary, head().number) == ("Imported v2.yaml", 1)


def test_a_bad_file_is_not_merged(engineer):
    url = f"/admin/rules_app/ruleset/{head().rule_set_id}/merge/"
    page = engineer.post(url, {"file": SimpleUploadedFile("v2.yaml", b"- [")})
    assert "v2.yaml:2: is not valid" in page.text


def test_a_rule_set_is_made_the_default_or_deleted_in_the_admin(engineer):
    engineer.post("/admin/rules_app/ruleset/add/", {"name": "Ours", "copy_of": "team"})
    ours = RuleSet.objects.get(slug="ours")
    assert RuleSet.objects.default() != ours
    assert "Make this the default" in engineer.get("/rules/ours/").text
    action = {"action": "make_default", "_selected_action": ours.pk}
    both = action | {"_selected_action": [ours.pk, head().rule_set_id]}
    assert "just one" in engineer.post("/admin/rules_app/ruleset/", both, follow=True).text
    engineer.post("/admin/rules_app/ruleset/", action)
    assert RuleSet.objects.default() == ours
    engineer.post(f"/admin/rules_app/ruleset/{ours.pk}/delete/", {"post": "yes"})
    assert RuleSet.objects.get().slug == "team"
