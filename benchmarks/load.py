"""Fifty users browse a real server: first idle, then during a corpus import and a sweep.

Set OPATLAS_CORPUS, and OPATLAS_TEST_TEAM=1 for PostgreSQL and Redis.
"""

import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import click
import requests

from dashboard.cli.output import print_table
from tests.support.api import Api
from tests.support.servers import Installation

USERS = 50
THINK_SECONDS = (1, 5)
PAGES = [
    "/",
    "/jobs/",
    "/operators/",
    "/operators/?q=norm",
    "/operators/coverage/",
    "/operators/op/RmsNorm/",
    "/rules/",
    "/search/?q=quant",
    "/tiling/",
    "/tiling/models/1/",
    "/traces/1/",
    "/validation/",
]


def browse(api: Api, seed: int, until: float) -> list[tuple[float, bool]]:
    """Each request's seconds, and whether it succeeded."""
    chance, visits = random.Random(seed), []
    with requests.Session() as session:
        session.headers.update(api.session.headers)
        while time.monotonic() < until:
            time.sleep(chance.uniform(*THINK_SECONDS))
            start = time.perf_counter()
            response = session.get(api.url + chance.choice(PAGES))
            visits.append((time.perf_counter() - start, response.ok))
    return visits


def measure(label: str, api: Api, seconds: float) -> list[object]:
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(USERS) as pool:
        users = pool.map(lambda seed: browse(api, seed, until), range(USERS))
        visits = [visit for user in users for visit in user]
    cuts = statistics.quantiles((took * 1000 for took, _ok in visits), n=20)
    errors = sum(not ok for _took, ok in visits)
    return [label, len(visits), errors, f"{cuts[9]:.0f}", f"{cuts[18]:.0f}"]


def seconds_from_request_to_end(job: dict[str, str]) -> float:
    start, end = (datetime.fromisoformat(job[key]) for key in ("created_at", "ended_at"))
    return (end - start).total_seconds()


@click.command(help=__doc__)
@click.option("--seconds", default=60, show_default=True, help="Of the busy phase.")
def main(seconds: int) -> None:
    checkouts = sorted(Path(os.environ["OPATLAS_CORPUS"]).glob("ops-*"))
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(home)
        with installation.serving(), ThreadPoolExecutor() as background:
            api = installation.api()
            installation.start("import", *checkouts, "--release", "first").wait()
            rows = [measure("idle", api, seconds / 3)]

            importing = installation.start("import", *checkouts, "--release", "second")
            shapes = {"M": "16..1600000 step 16", "N": 4096, "K": 4096}
            sweep = api.post("/tiling/models/1/sweeps", shape=shapes)["job"]
            busy = background.submit(measure, "import and sweep", api, seconds)
            time.sleep(seconds / 2)
            solve = api.post("/tiling/models/1/solves", shape={"M": 777, "N": 512, "K": 256})
            short = seconds_from_request_to_end(api.ended(solve["job"]["id"]))
            rows.append(busy.result())
            sweep_state = api.get(f"/jobs/{sweep['id']}")["state"]
            api.post(f"/jobs/{sweep['id']}/cancel")
            importing.wait()
            releases = [release["name"] for release in api.get("/releases")["items"]]
        locked = installation.log.read_text().count("database is locked")

    print_table(["Server", "Requests", "Errors", "p50 ms", "p95 ms"], rows)
    print(f'"database is locked": {locked} times. Releases: {", ".join(releases)}.')
    print(f"A short job took {short:.2f} s in all; the sweep was still {sweep_state} at the end.")


if __name__ == "__main__":
    main()
