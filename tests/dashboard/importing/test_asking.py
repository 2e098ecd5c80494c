"""The pipeline's side of asking before replacing, with an importer of notes kept as groups."""

import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from dashboard.importing import tasks
from dashboard.importing.importers import Changes, Imported, Importer, OnClash, importers
from dashboard.jobs.models import Job
from dashboard.storage import stored_names


def stored():
    return sorted(Group.objects.values_list("name", flat=True))


class WordImporter(Importer):
    """A file's words take the place of those that are stored."""

    kind = label = description = "words"
    suffixes = ()

    def claims(self, file):
        return file.name.endswith(".words")

    def parse_file(self, file, batch):
        return file.head_text.split()

    def store(self, parsed, batch):
        old = stored()
        new = {*old, *parsed} if batch.on_clash is OnClash.KEEP_BOTH else parsed
        Group.objects.all().delete()
        Group.objects.bulk_create(Group(name=word) for word in new)
        changes = Changes.between(dict.fromkeys(old), dict.fromkeys(new))
        return Imported("Words", "/", len(parsed), changes, needs_consent=bool(changes.removed))


@pytest.fixture(autouse=True)
def _words(db, monkeypatch):
    monkeypatch.setattr(importers, "_items", [*importers, WordImporter()])
    Group.objects.bulk_create([Group(name="kept"), Group(name="old")])


@pytest.fixture
def asked(engineer, run_jobs):
    url = engineer.post("/import/", {"uploads": SimpleUploadedFile("a.words", b"kept new")}).url
    run_jobs()
    return url


def answer(client, run_jobs, url, choice):
    url = client.post(f"{url}answer/", {"on_clash": choice}).url
    run_jobs()
    return url


def test_the_command_shows_what_would_go_and_changes_nothing(opatlas, tmp_path):
    (tmp_path / "a.words").write_text("kept new")
    outcome = opatlas("import", tmp_path / "a.words")
    assert (outcome.status, stored()) == (2, ["kept", "old"])
    assert "added new; removed old" in outcome.out
    assert "--replace" in outcome.err


@pytest.mark.parametrize(
    ("option", "words", "removed"),
    [("--replace", ["kept", "new"], ["old"]), ("--keep-both", ["kept", "new", "old"], [])],
)
def test_an_option_answers(opatlas, tmp_path, option, words, removed):
    (tmp_path / "a.words").write_text("kept new")
    outcome = opatlas("import", tmp_path / "a.words", option, "--json")
    (item,) = json.loads(outcome.out)["items"]
    assert (outcome.status, stored()) == (0, words)
    assert (item["added"], item["removed"]) == (["new"], removed)


@pytest.mark.parametrize(
    ("choice", "words"), [("replace", ["kept", "new"]), ("keep_both", ["kept", "new", "old"])]
)
def test_the_page_previews_and_takes_an_answer(engineer, run_jobs, asked, choice, words):
    page = engineer.get(asked).text
    assert "Replace what is stored?" in page
    assert "Removed</span> old" in page
    assert stored() == ["kept", "old"]
    answer(engineer, run_jobs, asked, choice)
    assert (stored(), list(stored_names("uploads"))) == (words, [])


def test_only_the_first_answer_counts(engineer, admin, run_jobs, asked):
    first = answer(engineer, run_jobs, asked, "keep_both")
    assert answer(admin, run_jobs, asked, "replace") == first
    assert stored() == ["kept", "new", "old"]


def test_an_old_preview_removes_nothing_that_it_did_not_show(engineer, run_jobs, asked):
    Group.objects.create(name="theirs")
    again = answer(engineer, run_jobs, asked, "replace")
    assert "Removed</span> old, theirs" in engineer.get(again).text
    assert stored() == ["kept", "old", "theirs"]


def test_the_api_takes_the_answer_with_the_upload(engineer, run_jobs):
    upload = SimpleUploadedFile("a.words", b"new")
    engineer.post("/api/v1/imports", {"uploads": upload, "on_clash": "replace"})
    run_jobs()
    assert stored() == ["new"]


@pytest.mark.parametrize("choice", ["replace", "keep_both"])
def test_the_api_answers_a_question_once(engineer, run_jobs, asked, choice):
    url = f"/api/v1/imports/{Job.objects.get().pk}/answer"
    assert engineer.post(url, {"on_clash": "ask"}).status_code == 422
    first, second = (engineer.post(url, {"on_clash": choice}).json() for _ in range(2))
    run_jobs()
    result = Job.objects.get(pk=first["id"]).result
    assert (second["id"], result["changed"], result["questions"]) == (first["id"], True, [])


def test_an_unanswered_upload_is_kept_for_a_week(asked):
    tasks.delete_old_uploads()
    assert len(list(stored_names("uploads"))) == 1
    Job.objects.update(ended_at=F("ended_at") - tasks.KEEP_UPLOADS - timedelta(seconds=1))
    tasks.delete_old_uploads()
    assert list(stored_names("uploads")) == []
