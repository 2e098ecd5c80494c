import pytest

from rules_app.engine.lint import find_warnings
from rules_app.models import Revision
from tests.rules_app.editor import Editor, entry_url, head, stored_patterns
from tests.rules_app.rule_files import FLAWED, patterns_for
from tests.traces_app import tracing
from traces_app.models import StoredTrace

pytestmark = pytest.mark.usefixtures("team")

ADD = "/admin/rules_app/ruleentry/add/?set=team"


def test_an_edit_is_a_revision_and_shows_on_the_page(engineer):
    editor = Editor(engineer, entry_url(1)).row("npu.swiglu", patterns="split-silu-mul\r\n\r\nglu")
    page = engineer.get(editor.save(comment="Also glu").url)
    assert 'title="split-silu-mul"' in page.text
    assert stored_patterns("8.0.0")["npu.swiglu"] == ["split-silu-mul", "glu"]
    assert (head().author, head().summary, head().comment) == (
        "engineer",
        "Edited 8.0.RC1 #1",
        "Also glu",
    )
    first = Revision.objects.get(number=1).rulebook
    assert patterns_for(first, "8.0.0")["npu.swiglu"] == ["(chunk|slice)-silu-mul"]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_saving_an_untouched_form_makes_no_revision(engineer, position):
    assert Editor(engineer, entry_url(position)).save().status_code == 302
    assert head().number == 1


def test_a_new_release_needs_only_its_version_and_its_rule(engineer):
    Editor(engineer, ADD).row("npu.new", patterns="a-b").save(cann="8.2.RC1")
    assert stored_patterns("8.2.RC1") == stored_patterns("8.0.0") | {"npu.new": ["a-b"]}


def test_rows_are_removed_or_exclude(engineer):
    editor = Editor(engineer, entry_url(1)).row("npu.swiglu", DELETE="on")
    editor.row("npu.rms_norm", verb="exclude").save()
    assert list(stored_patterns("8.0.RC1")) == ["npu.gelu", "npu.FusedAdam"]


def test_children_follow_a_new_id(engineer):
    before = stored_patterns("8.0.0")
    Editor(engineer, entry_url(1)).save(unique_id=40, cann="8.0.RC2")
    assert (head().rulebook.entries[2].parent_id, stored_patterns("8.0.0")) == (40, before)


def test_an_entry_with_a_shared_id_can_still_be_edited(engineer, imported, write):
    imported(write(FLAWED, "team.yaml"))
    Editor(engineer, entry_url(0)).row("a", patterns="w").save()
    assert stored_patterns("8.0.RC1") == {"a": ["w"]}


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"parent_id": 2}, "parent_id", "cycle"),
        ({"parent_id": 1}, "parent_id", "cycle"),
        ({"aten_parent": 2}, "aten_parent", "cycle"),
        ({"parent_id": 77}, "parent_id", "No entry has the id 77"),
        ({"unique_id": 2}, "unique_id", "3 is free"),
        ({"cann": "8.0.RC1, next"}, "cann", "“next” is not a version"),
        ({"torch": ""}, "torch", "at least one"),
        ({"cann": "7.0.0", "parent_id": ""}, "cann", "neither inherits"),
        ({"changes-0-patterns": "a\n(b"}, "changes-0-patterns", "(b: step 1"),
        ({"changes-0-patterns": ""}, "changes-0-patterns", "at least one"),
        ({"changes-0-api": ""}, "changes-0-api", "Name the API"),
        ({"changes-0-api": "npu.rms_norm"}, "changes-1-api", "already"),
    ],
)
def test_a_fault_is_refused_at_its_field(engineer, fields, field, cause):
    editor = Editor(engineer, entry_url(1))
    for response in (editor.preview(**fields), editor.save(**fields)):
        beside_field = response.text.split(f'id="id_{field}_errors"')[1].split("</div>")[0]
        assert cause in beside_field
    assert head().number == 1


def test_the_preview_shows_versions_and_findings_and_saves_nothing(engineer, imported, tmp_path):
    tracing.write(tmp_path / "trace.json", tracing.operators("split silu mul split silu mul"))
    imported(tmp_path / "trace.json")
    response = Editor(engineer, entry_url(1)).row("npu.swiglu", patterns="split-silu-mul").preview()
    (version,) = response.context["preview"].versions
    (count,) = response.context["findings"].counts
    assert version.label == "CANN 8.0.RC1 / torch 2.1.0, 2.10; CANN 8.0.0 / torch 2.1.0"
    assert (count.pattern, count.before, count.after) == ("split-silu-mul", 0, 2)
    assert head().number == 1


def test_a_second_editor_is_told_and_then_both_edits_are_kept(engineer, admin):
    first, second = Editor(engineer, entry_url(1)), Editor(admin, entry_url(1))
    first.row("npu.swiglu", patterns="theirs").save()
    refused = second.row("npu.rms_norm", patterns="mine").save()
    assert "engineer changed this entry after you opened it" in refused.text
    assert "<ins>+        - theirs</ins>" in refused.text
    assert head().number == 2

    Editor(engineer, entry_url(1)).row("npu.third", patterns="late").save()
    assert "in revision 3" in second.save().text
    assert second.save().status_code == 302
    patterns = stored_patterns("8.0.RC1")
    assert [patterns[f"npu.{api}"] for api in ("swiglu", "rms_norm", "third")] == [
        ["theirs"],
        ["mine"],
        ["late"],
    ]


def test_edits_to_different_entries_do_not_conflict(engineer, admin):
    first, second = Editor(engineer, entry_url(0)), Editor(admin, entry_url(1))
    first.row("one", patterns="a").save()
    second.row("two", patterns="b").save()
    assert {"one", "two"} <= set(stored_patterns("8.0.0"))


def test_a_draft_opens_the_entry_that_serves_its_versions(engineer):
    link = engineer.get("/rules/team/draft/?section=aten&pattern=a-b&cann=8.0.RC2&torch=2.1.0")
    Editor(engineer, link.url).save(**{"changes-0-api": "npu.ab"})
    assert link.url.startswith(entry_url(1))
    assert stored_patterns("8.0.RC1")["npu.ab"] == ["a-b"]
    assert "/add/" in engineer.get("/rules/team/draft/?pattern=a&cann=1.0").url


@pytest.mark.parametrize(
    ("api", "patterns"),
    [("npu.swiglu", ["(chunk|slice)-silu-mul", "a-b"]), ("npu.gelu", ["gelu", "a-b"])],
    ids=["own", "inherited"],
)
def test_a_draft_adds_to_the_patterns_of_a_known_api(engineer, api, patterns):
    link = engineer.get("/rules/team/draft/?pattern=a-b&cann=8.0.RC1&torch=2.1.0")
    Editor(engineer, link.url).save(**{"changes-0-api": api})
    assert stored_patterns("8.0.RC1")[api] == patterns
    assert find_warnings(head().rulebook) == []


def test_overwrite_replaces_inherited_patterns(engineer):
    Editor(engineer, entry_url(1)).row("npu.gelu", verb="overwrite", patterns="a-b").save()
    assert stored_patterns("8.0.RC1")["npu.gelu"] == ["a-b"]


def test_a_draft_is_previewed_on_the_trace_that_it_came_from(
    engineer, imported, tmp_path, monkeypatch
):
    monkeypatch.setattr("rules_app.preview.TRACES_OFFERED", 1)
    for name, operators in (("old.json", "a b a b"), ("new.json", "a b")):
        tracing.write(tmp_path / name, tracing.operators(operators))
        imported(tmp_path / name)
    old = StoredTrace.objects.earliest("pk")
    link = engineer.get(f"/rules/team/draft/?pattern=a-b&api=npu.ab&trace={old.pk}")
    page = Editor(engineer, link.url).preview()
    assert page.context["findings"].counts == [("npu.ab", "a-b", 0, 2)]


def test_saving_twice_is_no_conflict(engineer):
    editor = Editor(engineer, entry_url(0)).row("npu.mine", patterns="a")
    assert (editor.save().status_code, editor.save().status_code, head().number) == (302, 302, 2)


def test_a_new_entry_is_held_back_if_its_parents_id_changed_hands(engineer, admin):
    editor = Editor(engineer, ADD)
    Editor(admin, entry_url(2)).save(unique_id=20)
    Editor(admin, entry_url(1)).save(unique_id=2)
    assert "inherits from changed" in editor.save(cann="9.0.0").text
    assert head().number == 3


def test_only_an_entry_without_children_is_deleted(engineer):
    confirmed = {"_save": 1, "revision": 1}
    assert "8.0.0 #2" in engineer.post(entry_url(1, "delete"), confirmed).text
    assert "meanwhile" in engineer.post(entry_url(2, "delete"), confirmed | {"revision": 0}).text
    assert head().number == 1
    engineer.post(entry_url(2, "delete"), confirmed)
    assert head().rulebook.cann_versions == ["7.0.0", "8.0.RC1"]


def test_a_viewer_cannot_edit(viewer, engineer):
    data = Editor(engineer, entry_url(0)).row("new", patterns="a").data | {"_save": 1}
    for url in (entry_url(0), entry_url(2, "delete"), ADD, "/rules/team/history/1/revert/"):
        assert viewer.post(url, data).status_code == 403
    assert viewer.get(entry_url(0), follow=True).status_code == 403
    assert head().number == 1


def test_an_edit_to_an_entry_that_was_deleted_meanwhile_is_not_lost(team, engineer, admin):
    editor = Editor(engineer, entry_url(2)).row("npu.mine", patterns="a-b")
    admin.post(entry_url(2, "delete"), {"_save": 1, "revision": 1})
    assert "Someone deleted this entry" in editor.save().text
    assert head().number == 2
    editor.save()
    assert list(stored_patterns("8.0.0")) == [
        "npu.rms_norm",
        "npu.swiglu",
        "npu.mine",
        "npu.FusedAdam",
    ]
