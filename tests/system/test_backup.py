"""Backup, wipe and restore, with real commands."""

import signal

import pytest

from tests.support import contents
from tests.support.servers import Installation

pytestmark = pytest.mark.database

FILL = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from dashboard.accounts.links import first_admin
from dashboard.accounts.models import Token
from dashboard.importing.starter import load_starter_set
from dashboard.jobs.lifecycle import claim_next
from dashboard.jobs.runner import run_claimed
from ops_app.validation.models import Suite, SuiteSchedule
load_starter_set()
SuiteSchedule.objects.create(suite=Suite.objects.first(), cron="0 2 * * *")
Token.issue(first_admin(), "令牌")
while job := claim_next("short", "test") or claim_next("long", "test"):
    run_claimed(job)
default_storage.save("notes/算子.bin", ContentFile(bytes(range(256))))
"""

CONTENTS = contents.ROWS + contents.FILES


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("original"))
    installation.run("migrate")
    installation.shell(FILL)
    installation.backup = installation.home / "backup.zip"
    installation.run("backup", installation.backup)
    installation.contents = installation.shell(CONTENTS)
    return installation


def test_every_table_and_file_comes_back_equal(original, tmp_path):
    restored = Installation(tmp_path)
    restored.run("migrate")  # as when the server was started once, by mistake
    restored.run("restore", original.backup)
    assert "notes/算子.bin" in original.contents
    assert restored.shell(CONTENTS) == original.contents


def test_a_backup_moves_to_postgresql_and_new_rows_follow_the_old(original, postgres, tmp_path):
    restored = Installation(tmp_path, DATABASE_URL=postgres.new_url())
    restored.run("restore", original.backup)
    assert restored.shell(CONTENTS) == original.contents
    restored.run("user", "add", "someone")


def test_a_restore_never_overwrites(original):
    assert "never overwrites" in original.refusal("restore", original.backup)
    assert original.shell(CONTENTS) == original.contents


def test_a_cut_backup_is_refused(original, tmp_path):
    cut = tmp_path / "cut.zip"
    cut.write_bytes(original.backup.read_bytes()[:-100])
    assert "cut.zip: is not a whole OpAtlas backup" in Installation(tmp_path).refusal(
        "restore", cut
    )


def test_the_next_backup_clears_up_after_a_killed_one_but_not_a_running_one(original, tmp_path):
    def back_up(name, meanwhile):
        return f"""
import os, subprocess
from pathlib import Path
from dashboard.server.backup import back_up
path = Path({str(tmp_path / name)!r})
back_up(path, progress=lambda done, total, table: table == "jobs_job" and {meanwhile})
"""

    killed = back_up("monday.zip", "os.kill(os.getpid(), 9)")
    original.run("shell", "--command", killed, status=-signal.SIGKILL)
    (left,) = tmp_path.iterdir()
    assert left.match("monday.zip.*.opatlas-partial")

    other = [str(original.command), "backup", str(tmp_path / "other.zip")]
    original.shell(back_up("tuesday.zip", f"subprocess.run({other})"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.zip", "tuesday.zip"]
