"""Times a first and an unchanged import, and the catalogue's pages with one and ten releases.

    OPATLAS_CORPUS=FOLDER python -m benchmarks.catalogue

The corpus is a folder of operator repositories, such as ops-nn and ops-math. Each further release
leaves out other files, so no two are alike. Times are CPU time: of the whole command for an
import, and within this process for a page. A cold page is a process's first look at a release.
"""

import argparse
import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard.cli.output import print_table
from dashboard.home import open_home

REPEATS = 9
PAGES = {
    "list": "/operators/",
    "list, with facets": "/operators/?chip=ascend910b&dtype=bfloat16&format=ND",
    "search": "/operators/?q=norm",
    "search, with a slip": "/operators/?q=layernrom",
    "search box": "/search/?q=layernrom",
    "operator": "/operators/op/{usual}/",
    "operator, the widest": "/operators/op/{widest}/",
    "heatmaps": "/operators/coverage/",
    "porting": "/operators/porting/",
    "diff": "/operators/diff/",
    "lint": "/operators/lint/",
}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_imports(repositories: list[Path]) -> None:
    """The whole command, on a home that is already set up."""

    def command_seconds() -> float:
        before = os.times()
        words = [sys.executable, "-m", "dashboard", "import", "--release", "1"]
        subprocess.run([*words, *repositories], check=True, capture_output=True)
        after = os.times()
        user = after.children_user - before.children_user
        return user + after.children_system - before.children_system

    first, *again = (command_seconds() for _ in range(4))
    unchanged = statistics.median(again)
    row = f"{first:.2f}", f"{unchanged:.2f}", f"{first / unchanged:.1f}"
    print_table(["First, s", "Unchanged, s", "Times faster"], [row], "opatlas import")


def add_releases(repositories: list[Path], count: int) -> None:
    from ops_app.definitions.trees import Tree, read_tree
    from ops_app.storing import store_trees

    trees = {path.name: read_tree(path) for path in repositories}
    for number in range(2, count + 1):
        thinned = [
            Tree(name, [file for i, file in enumerate(tree.files) if (i + number) % 50], tree.texts)
            for name, tree in trees.items()
        ]
        store_trees(thinned, str(number))


def choose_operators() -> dict[str, str]:
    from ops_app.releases import catalogue_of, pick_release

    def cells(name: str) -> int:
        matrices = (m for chip in entries[name].chips for m in entries[name].matrices(chip))
        return max((matrix.width * len(matrix.parameters) for matrix in matrices), default=0)

    entries = catalogue_of(pick_release("")).entries
    by_size = sorted(entries, key=cells)
    return {"usual": by_size[len(by_size) // 2], "widest": by_size[-1]}


def time_pages(operators: dict[str, str]) -> dict[str, tuple[float, float, int]]:
    """Milliseconds when cold and when warm, and queries."""
    from django.core.cache import cache
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from dashboard.accounts.models import User
    from ops_app import releases

    client = Client(headers={"host": "localhost"})
    user, _ = User.objects.get_or_create(username="reader")
    client.force_login(user, "dashboard.accounts.backends.RoleBackend")
    times = {}
    for label, pattern in PAGES.items():
        url = pattern.format(**operators)

        def visit(url: str = url) -> None:
            if (status := client.get(url).status_code) != 200:
                raise SystemExit(f"{url} answers {status}")

        visit()  # compiles its templates
        cache.clear()
        for cached in vars(releases).values():
            getattr(cached, "cache_clear", lambda: None)()
        gc.collect()
        gc.freeze()  # as the web server does once it has started
        cold = cpu_seconds(visit)
        warm = statistics.median(cpu_seconds(visit) for _ in range(REPEATS))
        with CaptureQueriesContext(connection) as queries:
            visit()
        times[label] = 1000 * cold, 1000 * warm, len(queries)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=os.environ.get("OPATLAS_CORPUS"))
    parser.add_argument("--releases", type=int, default=10)
    options = parser.parse_args()
    if not options.corpus:
        parser.error("name a folder of operator repositories, here or in OPATLAS_CORPUS")
    repositories = sorted(path for path in options.corpus.iterdir() if path.is_dir())
    with TemporaryDirectory() as home:
        os.environ |= {"OPATLAS_HOME": home, "DATABASE_URL": ""}
        open_home()
        time_imports(repositories)
        operators = choose_operators()
        one = time_pages(operators)
        add_releases(repositories, options.releases)
        many = time_pages(operators)
    rows = [
        (
            label,
            f"{one[label][1]:.0f}",
            f"{warm:.0f}",
            f"{warm / one[label][1]:.1f}",
            f"{cold:.0f}",
            f"{one[label][2]}, {queries}",
        )
        for label, (cold, warm, queries) in many.items()
    ]
    headers = ["Page", "One, ms", f"{options.releases}, ms", "Ratio", "Cold, ms", "Queries"]
    print_table(headers, rows, "Pages, by the number of releases")
    print(f"The operators are {operators['usual']} and {operators['widest']}.")


if __name__ == "__main__":
    main()
