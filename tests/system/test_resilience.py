"""Real processes are killed while they work. Nothing may be lost, and nothing done twice."""

import json
import os
import resource
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from datetime import datetime

import psutil
import pytest

from tests.conftest import ROOT
from tests.support import contents
from tests.support.servers import Installation
from tests.support.services import wait_for
from tests.support.team import ON_TEAM_SET_UP

pytestmark = pytest.mark.database

MODEL = ROOT / "tiling_app/starter/matmul.yaml"
OPERATORS = ROOT / "ops_app/starter"
PROBES = {"DJANGO_SETTINGS_MODULE": "tests.support.probe.settings", "PYTHONPATH": str(ROOT)}
PERIOD = 3

ENQUEUE = """
from dashboard.jobs.lifecycle import enqueue
from tests.support.probe.tasks import ProbeJob
for queue, params in {!r}:
    enqueue(ProbeJob, "probe", params, queue=queue)
"""
SCHEDULE = f"""
from dashboard.jobs.models import Schedule
Schedule.objects.create(kind="probe", cron="*/{PERIOD} * * * * *")
"""
BLOCK_WRITES = """
import time
from django.db import connection, transaction
with transaction.atomic():  # on SQLite, this alone takes the write lock
    if connection.vendor == "postgresql":
        connection.cursor().execute("LOCK jobs_job, jobs_process")
    time.sleep(9)
"""


class Cluster:
    """Each role in a process of its own, as on a team server."""

    def __init__(self, home, postgres=None, redis=None):
        self.postgres, self.redis = postgres, redis
        team = {"DATABASE_URL": postgres.new_url(), "REDIS_URL": redis.new_url()} if redis else {}
        timing = {"OPATLAS_LEASE_SECONDS": "6", "OPATLAS_VISIBILITY_SECONDS": "2"}
        self.installation = Installation(home, **PROBES, **timing, **team)
        self.installation.run("user", "add", "admin", "--role", "admin")
        self.api = self.installation.api()
        self.commands = {
            "web": ["web", "--bind", f"127.0.0.1:{self.installation.port}"],
            "short": ["worker", "--queue", "short", "--concurrency", 2],
            "long": ["worker", "--queue", "long", "--concurrency", 2],
            "beat": ["beat"],
        }
        self.processes = {role: self.installation.start(*c) for role, c in self.commands.items()}

    def kill(self, *roles):
        for role in roles:
            with suppress(ProcessLookupError):
                os.killpg(self.processes[role].pid, signal.SIGKILL)
            self.processes[role].wait()

    def restart(self, *roles):
        self.kill(*roles)
        for role in roles:
            self.processes[role] = self.installation.start(*self.commands[role])
        # One that starts while the database is down exits, and no systemd is here to restart it.
        pids = {str(self.processes[role].pid) for role in roles if role != "web"}
        wait_for(lambda: pids <= self.live_pids(), "the new processes")

    def live_pids(self):
        return {each["name"].rpartition(":")[2] for each in self.api.get("/workers")["items"]}

    def lose_the_queue(self):
        if self.redis:
            self.redis.stop()
            self.redis.start()
        else:
            (self.installation.home / "data/broker.sqlite3").unlink()

    def restart_the_database(self):
        if self.postgres:
            self.postgres.stop()
            self.postgres.start()
        else:  # SQLite is down when all who have it open are
            self.restart(*self.commands)

    def enqueue(self, jobs):
        self.installation.shell(ENQUEUE.format(list(jobs)))

    def jobs(self, **filters):
        def listed():
            with suppress(AssertionError):  # the database is still starting
                return self.api.get("/jobs", limit=1000, **filters)

        return wait_for(listed, "the list of jobs")["items"]

    def let_some_end(self):
        ended = len(self.jobs(q="probe", state="succeeded"))
        wait_for(lambda: len(self.jobs(q="probe", state="succeeded")) > ended + 2, "more jobs")


@pytest.fixture
def cluster(request, tmp_path):
    services = map(request.getfixturevalue, ["postgres", "redis"] if ON_TEAM_SET_UP else [])
    cluster = Cluster(tmp_path, *services)
    try:
        cluster.installation.wait_until_healthy()
        yield cluster
    finally:
        cluster.kill(*cluster.commands)
        print(cluster.installation.log.read_text())  # noqa: T201 - shown if the test failed


def test_every_job_ends_once_and_right_through_every_kind_of_failure(cluster):
    api = cluster.api
    api.ended(api.upload("/imports", MODEL)["id"])
    model = f"/tiling/models/{api.get('/tiling/models')['items'][0]['id']}"
    cluster.installation.shell(SCHEDULE)
    cluster.enqueue(
        (["short", "long"][number % 2], {"number": number, "seconds": 0.6}) for number in range(150)
    )
    shapes = [{"M": 64 * number, "N": 512, "K": 256} for number in range(1, 41)]
    solves = [api.post(f"{model}/solves", shape=shape) for shape in shapes]
    for n in range(1, 6):
        api.post(f"{model}/sweeps", shape={"M": "16..1024 step 16", "N": 64 * n, "K": 64})
    imports = [
        api.upload("/imports", *OPERATORS.rglob("*.cpp"), release=f"r{n}") for n in range(10)
    ]

    faults = [
        lambda: cluster.restart("long"),
        cluster.lose_the_queue,
        cluster.restart_the_database,
        lambda: cluster.restart("web", "beat"),
    ]
    for fault in faults:
        cluster.let_some_end()
        fault()
    wait_for(
        lambda: all(job["ended_at"] for job in cluster.jobs() if job["title"] != "scheduled"),
        "every job to end",
        seconds=400,
    )

    jobs = [job for job in cluster.jobs() if job["kind"] != "receipt"]
    asked = [job for job in jobs if job["title"] != "scheduled"]
    assert len(asked) > 200
    assert [job for job in asked if job["state"] != "succeeded"] == []
    probes = sorted(job["id"] for job in asked if job["kind"] == "probe")
    receipts = Counter(int(job["title"]) for job in cluster.jobs() if job["kind"] == "receipt")
    assert [receipts[pk] for pk in probes] == [1] * 150
    assert [api.get(f"/jobs/{pk}")["result"]["square"] for pk in probes] == [
        number**2 for number in range(150)
    ]
    assert {api.get(f"/jobs/{job['id']}")["result"]["operators"] for job in imports} == {3}
    assert api.get("/releases")["count"] == 10
    for sweep in api.get("/tiling/sweeps")["items"]:
        lines = api.call("GET", f"/tiling/sweeps/{sweep['id']}/export?format=csv").text
        assert sum(",optimal," in line for line in lines.splitlines()) == 64
    for solve, shape in list(zip(solves, shapes, strict=True))[::13]:
        options = [f"--shape={name}={size}" for name, size in shape.items()]
        direct = json.loads(cluster.installation.run("tile", MODEL, *options, "--json"))
        assert api.get(f"/tiling/solves/{solve['id']}")["cost"] == direct["cost"]

    fired = [datetime.fromisoformat(job["created_at"]) for job in jobs if job not in asked]
    periods = Counter(moment.timestamp() // PERIOD for moment in fired)
    assert len(periods) > 3
    assert set(periods.values()) == {1}


def test_long_jobs_run_once_block_no_short_one_and_can_be_cancelled(cluster, tmp_path):
    trail = tmp_path / "trail"
    cluster.enqueue(("long", {"seconds": s, "trail": str(trail)}) for s in (15, 3600))
    endless, long = cluster.jobs()
    wait_for(lambda: all(job["note"] == "halfway" for job in cluster.jobs()), "live progress")

    assert cluster.api.ended(cluster.api.upload("/imports", MODEL)["id"])["state"] == "succeeded"
    assert cluster.api.ended(long["id"])["state"] == "succeeded"  # past lease and visibility
    assert sorted(map(int, trail.read_text().split())) == [long["id"], endless["id"]]

    cluster.api.post(f"/jobs/{endless['id']}/cancel")
    cluster.enqueue([("long", {"seconds": 3600})] * 2)
    wait_for(lambda: len(cluster.jobs(state="running")) == 2, "the cancelled job's slot")


def test_a_job_outlives_a_locked_database_and_is_run_again_if_its_process_dies(cluster, tmp_path):
    trail = tmp_path / "trail"
    trail.touch()
    cluster.enqueue([("long", {"seconds": 3600, "trail": str(trail)})])
    wait_for(trail.read_text, "the job to start")

    cluster.installation.shell(BLOCK_WRITES)  # for longer than the lease
    assert cluster.api.ended(cluster.api.upload("/imports", MODEL)["id"])["state"] == "succeeded"
    assert "lost its worker" not in cluster.installation.log.read_text()

    for child in psutil.Process(cluster.processes["long"].pid).children():
        child.kill()
    wait_for(lambda: len(trail.read_text().split()) == 2, "the second attempt")


@pytest.fixture
def filled(tmp_path):
    installation = Installation(tmp_path, **PROBES)
    installation.run("import", OPERATORS, MODEL, "--release", "first")
    installation.before = installation.shell(contents.ROWS)
    return installation


def test_an_import_killed_midway_leaves_the_earlier_data_whole(filled, tmp_path):
    (tmp_path / "fatal").write_text("fatal")
    filled.run("import", OPERATORS, "fatal", "--release", "second", status=-signal.SIGKILL)
    assert filled.shell(contents.ROWS) == filled.before


def test_a_full_disk_leaves_the_earlier_data_whole(filled, tmp_path):
    """A limit on the size of a file fails a write as a full disk does."""
    source = next(OPERATORS.rglob("rms_norm_def.cpp")).read_text()
    (tmp_path / "many").mkdir()
    for number in range(200):
        (tmp_path / f"many/op{number}_def.cpp").write_text(source.replace("RmsNorm", f"Op{number}"))
    (tmp_path / "backup.zip").write_text("the earlier backup")

    def on_a_full_disk(*args, room):
        done = subprocess.run(
            [filled.command, *args],
            env=filled.env | {"PYTHONDONTWRITEBYTECODE": "1"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert (done.returncode, done.stderr[:7]) == (2, "error: "), done.stderr

    on_a_full_disk("backup", "backup.zip", room=4096)
    assert (tmp_path / "backup.zip").read_text() == "the earlier backup"
    if not ON_TEAM_SET_UP:  # PostgreSQL writes in a process of its own
        on_a_full_disk("import", "many", "--release", "second", room=64 * 1024)
    assert filled.shell(contents.ROWS) == filled.before
