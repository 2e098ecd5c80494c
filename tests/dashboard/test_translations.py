import re
import shutil

import polib
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import translation

from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import Job
from dashboard.phrases import join, say
from rules_app.advisor.templatetags.advisor import with_code
from tests.conftest import ROOT
from tests.support.probe.tasks import ProbeJob

CHINESE = "locale/zh_Hans/LC_MESSAGES/django.po"
CATALOGUE = polib.pofile(str(ROOT / CHINESE))
PLACEHOLDER = re.compile(r"%\(\w+\)\w|%[sd%]|\{\w*[^{}\s]*\}|</?\w+")
IN_CHINESE = {"Accept-Language": "zh-CN"}


def messages_of(catalogue):
    return {(entry.msgctxt, entry.msgid, entry.msgid_plural) for entry in catalogue}


def test_every_message_is_translated_with_its_placeholders_and_tags():
    assert [entry.msgid for entry in CATALOGUE if not entry.translated()] == []
    for entry in CATALOGUE:
        english, chinese = entry.msgid_plural or entry.msgid, entry.msgstr or entry.msgstr_plural[0]
        assert sorted(PLACEHOLDER.findall(chinese)) == sorted(PLACEHOLDER.findall(english))


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_the_catalogue_has_all_the_text_of_the_source(settings, tmp_path, monkeypatch):
    for folder in (ROOT / "cpp_eval", ROOT / "dashboard", ROOT / "templates", *ROOT.glob("*_app")):
        shutil.copytree(
            folder, tmp_path / folder.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=["zh_Hans"], verbosity=0)
    extracted = polib.pofile(str(tmp_path / CHINESE))
    assert messages_of(extracted) == messages_of(CATALOGUE), "run `make messages`, and translate"


def test_a_page_follows_the_browsers_language(viewer):
    assert "最近" in viewer.get("/", headers=IN_CHINESE).text


def test_a_stored_error_is_in_the_readers_language_on_its_page_and_english_in_the_api(
    engineer, run_jobs
):
    upload = SimpleUploadedFile("rules.yaml", b"- unique_id: first\n  operator_rules: {}\n")
    page = engineer.post("/import/", {"uploads": [upload]}, headers=IN_CHINESE).url
    run_jobs()
    english = "an id is a whole number from 0 to 999,999,999, not “first”"
    assert english in engineer.get(page).text
    assert "ID 必须是 0 至 999,999,999 的整数" in engineer.get(page, headers=IN_CHINESE).text
    job = engineer.get(f"/api/v1/jobs/{Job.objects.get().pk}", headers=IN_CHINESE).json()
    assert job["problems"] == [{"file": "rules.yaml", "line": 1, "message": english}]


def test_a_jobs_title_is_in_the_readers_language_and_english_in_the_api(viewer):
    enqueue(ProbeJob, join(": ", ["norms", say("Simulation")]))
    assert "norms: 模拟" in viewer.get("/jobs/", headers=IN_CHINESE).text
    assert viewer.get("/api/v1/jobs").json()["items"][0]["title"] == "norms: Simulation"


def test_a_built_in_rules_note_is_translated_and_a_teams_own_is_not():
    with translation.override("zh-hans"):
        assert with_code("No row of `mask` may hide every key.").startswith("<code>mask</code> 的")
        assert with_code("Ask <me>.") == "Ask &lt;me&gt;."
