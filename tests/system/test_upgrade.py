"""What an earlier release stored opens whole in this one.

backup_of_0.1.0/ is an unpacked backup of that release: its starter set, a study and a run of each
kind, and a failed job. Restoring it applies the first migrations, stores its rows, and migrates
them forward. Never edit it to make a test pass: users have such rows.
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

STORED = Path(__file__).with_name("backup_of_0.1.0")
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


def stored_rows(table):
    columns = json.loads((STORED / "opatlas-backup.json").read_text())["columns"][table]
    lines = (STORED / f"tables/{table}.jsonl").read_text().splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("upgraded"))
    installation.run("restore", shutil.make_archive(installation.home / "old", "zip", STORED))
    installation.run("migrate", "--check")
    with installation.serving():
        yield installation


def test_every_list_has_its_rows_and_every_job_its_causes(upgraded):
    api = upgraded.api()
    counts = {path: len(stored_rows(table)) for path, table in LISTS.items()}
    counts["/account/tokens"] += 1  # the one in use here
    assert {path: api.get(path)["count"] for path in LISTS} == counts
    for job in stored_rows("jobs_job"):
        found = api.get(f"/jobs/{job['id']}")
        assert (found["state"], found["problems"]) == (job["state"], job["errors"])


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
    new.run("restore", backup)
    new.run("migrate", "--check")
    new.run("user", "link", "someone")
