"""What an earlier release stored opens whole in this one, from a backup and from a home.

Each backup_of_*/ folder is an unpacked backup that the release wrote, with every kind of row.
Never edit one to make a test pass: users have such rows.
"""

import json
import re
import shutil
import zipfile
from html import unescape
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
import requests

from tests.support.servers import Installation
from tests.support.services import wait_for

pytestmark = pytest.mark.database

# Restores without the last step, which leaves the home as the backup's own release had it.
AS_A_HOME = """
from unittest.mock import patch
from dashboard.server import restore
with patch.object(restore, "call_command"):
    restore.restore("old.zip")
"""
ROW_COUNTS = """
import json
from django.apps import apps
print(json.dumps({m._meta.db_table: m._base_manager.count() for m in apps.get_models()}))
"""
# Tables whose rows are not users' data, or that a migration moves elsewhere.
NOT_KEPT = {"advisor_analysis", "auth_permission", "django_content_type"}
LISTS = {
    "/account/tokens": "accounts_token",
    "/releases": "operators_release",
    "/rule-sets": "rules_app_ruleset",
    "/tiling/calibrations": "tiling_app_calibration",
    "/tiling/models": "tiling_app_costmodel",
    "/tiling/solves": "tiling_app_solve",
    "/tiling/sweeps": "tiling_app_sweep",
    "/traces": "advisor_storedtrace",
    "/validation/runs": "validation_run",
    "/validation/schedules": "validation_suiteschedule",
    "/validation/suites": "validation_suite",
}


def stored_tables(release):
    folder = Path(__file__).with_name(f"backup_of_{release}")
    columns = json.loads((folder / "opatlas-backup.json").read_text())["columns"]
    return {
        path.stem: [
            dict(zip(columns[path.stem], json.loads(line), strict=True))
            for line in path.read_text().splitlines()
        ]
        for path in folder.glob("tables/*.jsonl")
    }


@pytest.fixture(scope="module", params=["0.1.0 backup", "0.2.0 backup", "0.2.0 home"])
def upgraded(request, tmp_path_factory):
    """Its web server runs, and `stored` has the rows that the earlier release wrote."""
    release, kind = request.param.split()
    installation = Installation(tmp_path_factory.mktemp("upgraded"))
    installation.stored = stored_tables(release)
    folder = Path(__file__).with_name(f"backup_of_{release}")
    archive = shutil.make_archive(installation.home / "old", "zip", folder)
    if kind == "backup":
        installation.run("restore", archive)
    else:
        installation.shell(AS_A_HOME)
    with installation.running("web"):
        wait_for(lambda: requests.get(installation.url).ok, "the server")
        installation.run("migrate", "--check")
        installation.script = installation.api()
        yield installation


def test_no_table_has_lost_a_row(upgraded):
    counts = json.loads(upgraded.shell(ROW_COUNTS))
    tables = upgraded.stored.keys() - NOT_KEPT
    assert [each for each in tables if counts.get(each, 0) < len(upgraded.stored[each])] == []


def test_every_list_has_its_rows(upgraded):
    counts = {path: len(upgraded.stored[table]) for path, table in LISTS.items()}
    counts["/account/tokens"] += 1  # the one in use here
    assert {path: upgraded.script.get(path)["count"] for path in LISTS} == counts


@pytest.mark.parametrize(
    ("path", "table", "fields"),
    [
        ("/jobs/{id}", "jobs_job", ["state", "title"]),
        ("/tiling/solves/{id}", "tiling_app_solve", ["status", "cost"]),
        ("/traces/{id}", "advisor_storedtrace", ["name", "operator_count"]),
        ("/rule-sets/{slug}", "rules_app_ruleset", ["name"]),
        ("/users/{id}", "accounts_user", ["username", "is_active"]),
        ("/validation/runs/{id}", "validation_run", ["status", "counts", "candidate", "chip"]),
    ],
)
def test_rows_say_what_they_said(upgraded, path, table, fields):
    assert upgraded.stored[table]
    for row in upgraded.stored[table]:
        found = upgraded.script.get(path.format(**row))
        assert [found[field] for field in fields] == [row[field] for field in fields]


def test_a_failed_job_keeps_its_causes(upgraded):
    [job] = (job for job in upgraded.stored["jobs_job"] if job["title"] == "bad.zip")
    [problem] = upgraded.script.get(f"/jobs/{job['id']}")["problems"]
    assert problem["file"] == "bad.zip"
    assert problem["message"].startswith(("cannot be unpacked", "holds nothing of a kind"))


def test_every_page_that_links_lead_to_opens(upgraded):
    session = requests.Session()
    session.get(upgraded.sign_in_link())
    to_visit, statuses = [f"{upgraded.url}/"], {}
    while to_visit:
        url = to_visit.pop(0)
        path = urlsplit(url).path  # one query for each path, or filters would lead on for ever
        if path in statuses or not url.startswith(upgraded.url) or path.endswith("/data.zip"):
            continue
        response = session.get(url)
        statuses[path] = response.status_code
        links = re.findall(r'<a [^>]*href="([^"]*)"', response.text)
        to_visit += (urldefrag(urljoin(url, unescape(link))).url for link in links)
    assert {path: status for path, status in statuses.items() if status != 200} == {}
    assert {"/traces/1/", "/tiling/sweeps/1/", "/validation/runs/1/"} <= statuses.keys()
    assert "Traceback" not in upgraded.log.read_text()


def test_an_upgrade_is_preceded_by_a_backup_that_a_later_release_restores(tmp_path):
    old = Installation(tmp_path / "old")
    old.run("user", "add", "someone")
    old.run("migrate", "jobs", "zero")
    old.run("user", "link", "someone")
    (backup,) = (old.home / "backups").iterdir()
    with zipfile.ZipFile(backup) as archive:
        assert "tables/jobs_job.jsonl" not in archive.namelist()

    new = Installation(tmp_path / "new")
    assert "no stored files" in new.run("restore", backup)
    new.run("migrate", "--check")
    new.run("user", "link", "someone")
