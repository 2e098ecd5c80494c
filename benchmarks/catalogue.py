"""Times a first and an unchanged import, a file of questions, and the pages as the data grows.

    OPATLAS_CORPUS=FOLDER python -m benchmarks.catalogue

The corpus is a folder with ops-nn, ops-math, op-plugin and pytorch. The pages are timed with one
release, with ten that each leave out other files, and on a release of ten renamed copies; the added
releases hold only definitions.
Times are CPU time: of the whole command for an import, and within this process for a page. A cold
page is a process's first look at a release, after an import.
"""

import argparse
import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import get_args

from django.db import transaction
from msgspec.structs import replace

from dashboard.chips import PRODUCT_CHIPS
from dashboard.cli.output import print_table
from dashboard.home import open_home
from ops_app.catalogue.engine.grids import RUNNING, USUAL_DTYPES, standings
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Subject
from ops_app.catalogue.engine.reading import Opened
from ops_app.catalogue.engine.support import Kind
from ops_app.catalogue.engine.trees import Tree, TreeFile, read_tree

REPOSITORIES = ("ops-nn", "ops-math", "op-plugin", "pytorch")
QUESTIONS = 10_000
REPEATS = 9
PAGES = {
    "list": "/operators/",
    "list, with facets": "/operators/?chip=ascend910b&dtype=bfloat16&format=ND",
    "search": "/operators/?q=norm",
    "search, with a typo": "/operators/?q=layernrom",
    "search box": "/search/?q=layernrom",
    "operator": "/operators/op/{usual}/",
    "operator, the widest": "/operators/op/{widest}/",
    "APIs": "/operators/apis/?release=1",
    "API": "/operators/apis/aclnnMm/?release=1",
    "calls": "/operators/calls/?release=1",
    "call": "/operators/calls/torch.add/?release=1",
    "call, a long one": "/operators/calls/F.scaled_dot_product_attention/?release=1",
    "heatmaps": "/operators/coverage/",
    "porting": "/operators/porting/",
    "porting, API": "/api/v1/operator-porting?source=910b&target=950&limit=100",
    "diff": "/operators/diff/",
    "lint": "/operators/lint/",
}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def command_seconds(*words: str | Path) -> float:
    before = os.times()
    ended = subprocess.run([sys.executable, "-m", "dashboard", *words], capture_output=True)
    if ended.returncode > 1:
        raise SystemExit(ended.stderr.decode())
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def time_imports(repositories: list[Path]) -> None:
    """The whole command, on a home that is already set up."""
    first, *again = (command_seconds("import", "--release", "1", *repositories) for _ in range(4))
    unchanged = statistics.median(again)
    row = f"{first:.2f}", f"{unchanged:.2f}", f"{first / unchanged:.1f}"
    print_table(["First, s", "Unchanged, s", "Times faster"], [row], "opatlas import")


def time_questions(file: Path) -> None:
    """Random names of each kind, with a random chip and a random dtype for the first parameter."""
    from ops_app.catalogue.releases import index_of, layers_of, pick_release

    release, random = pick_release(""), Random(0)
    judge = Judge(layers_of(release))
    names = judge.layers.call_names, judge.layers.api_names, list(index_of(release).keys)
    rows = []
    for kind, listed in zip(get_args(Kind), names, strict=True):
        with file.open("w") as lines:
            for name in random.choices(listed, k=QUESTIONS):
                chip = random.choice(PRODUCT_CHIPS)
                first = judge.parameters(Subject(kind, name), chip)[:1]
                dtypes = dict.fromkeys(first, random.choice(USUAL_DTYPES))
                print(json.dumps({"name": name, "chip": chip, "dtypes": dtypes}), file=lines)
        rows.append((kind, f"{command_seconds('ops', 'check', '--file', file, '--json'):.1f}"))
    print_table(["About", "Seconds"], rows, f"ops check --file, {QUESTIONS:,} questions")


def count_answered_apis() -> None:
    """The documented APIs whose first parameter gets a yes or a no for one of the usual dtypes."""
    from ops_app.catalogue.releases import layers_of, pick_release

    layers = layers_of(pick_release(""))
    documented = {api.name for api in map(layers.api, layers.api_names) if api and api.doc}
    rows = []
    for chip in ("ascend310p", "ascend910b"):
        found = [each for dtype in USUAL_DTYPES for each in standings(layers, "api", chip, dtype)]
        decided = {each.name for each in found if each.outcome != "unknown"} & documented
        running = {each.name for each in found if each.outcome in RUNNING} & documented
        rows.append((chip, len(documented), len(decided), len(running)))
    print_table(["Chip", "Documented", "With an answer", "With a yes"], rows, "aclnn APIs")


@cache
def _trees(repositories: tuple[Path, ...]) -> dict[str, Tree]:
    return {path.name: read_tree(Opened(path, path)) for path in repositories[:2]}


def _store(trees: list[Tree], name: str) -> None:
    from dashboard.importing.importers import Batch
    from ops_app.catalogue.importers import OperatorImporter

    with transaction.atomic():
        OperatorImporter().store(trees, Batch(name, make_default=True))


def add_releases(repositories: list[Path], count: int) -> None:
    trees = _trees(tuple(repositories))
    for number in range(2, count + 1):
        thinned = [
            Tree(
                name,
                files=[f for i, f in enumerate(tree.files) if (i + number) % 50],
                texts=tree.texts,
            )
            for name, tree in trees.items()
        ]
        _store(thinned, str(number))


def add_large_release(repositories: list[Path], copies: int) -> None:
    """The first copy keeps its names."""

    def renamed(file: TreeFile, suffix: str) -> TreeFile:
        operators = tuple(replace(each, name=each.name + suffix) for each in file.reading.operators)
        return replace(file, reading=replace(file.reading, operators=operators))

    trees = [
        Tree(name + suffix, files=[renamed(file, suffix) for file in tree.files], texts=tree.texts)
        for suffix in ("", *(f"Copy{number}" for number in range(2, copies + 1)))
        for name, tree in _trees(tuple(repositories)).items()
    ]
    _store(trees, "large")


def choose_operators() -> dict[str, str]:
    from ops_app.catalogue.releases import catalogue_of, pick_release

    def cells(name: str) -> int:
        matrices = (m for chip in entries[name].chips for m in entries[name].matrices(chip))
        return max((matrix.width * len(matrix.parameters) for matrix in matrices), default=0)

    entries = catalogue_of(pick_release("")).entries
    by_size = sorted(entries, key=cells)
    return {"usual": by_size[len(by_size) // 2], "widest": by_size[-1]}


def time_pages(operators: dict[str, str]) -> dict[str, tuple[float, float, int]]:
    """Milliseconds when cold and when warm, and queries."""
    from django.core.cache import caches
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from dashboard.accounts.models import User
    from ops_app.catalogue.caching import load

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
        caches["default"].clear()
        load.cache_clear()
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
    parser.add_argument("--copies", type=int, default=10)
    options = parser.parse_args()
    if not options.corpus:
        parser.error("name a folder of operator repositories, here or in OPATLAS_CORPUS")
    repositories = [options.corpus / name for name in REPOSITORIES]
    with TemporaryDirectory() as home:
        os.environ |= {"OPATLAS_HOME": home, "DATABASE_URL": ""}
        open_home()
        time_imports(repositories)
        time_questions(Path(home) / "questions.jsonl")
        count_answered_apis()
        operators = choose_operators()
        one = time_pages(operators)
        add_releases(repositories, options.releases)
        many = time_pages(operators)
        add_large_release(repositories, options.copies)
        large = time_pages(operators)
    columns = {"One": one, f"{options.releases} releases": many, f"{options.copies}× in one": large}
    rows = [
        (
            label,
            *(f"{times[label][1]:.0f} ({times[label][0]:.0f})" for times in columns.values()),
            ", ".join(str(times[label][2]) for times in columns.values()),
        )
        for label in PAGES
    ]
    print_table(["Page", *columns, "Queries"], rows, "Pages: ms when warm (and cold)")
    print(f"The operators are {operators['usual']} and {operators['widest']}.")


if __name__ == "__main__":
    main()
