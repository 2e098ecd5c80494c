"""Times sweeps through the page of a real server, beside the solver alone.

Run `python -m benchmarks.sweep`. The time through the page runs from sending the form to having
the finished page. It needs two idle cores. The model is the vendor's FFN sample where
OPATLAS_SHARED has it, and otherwise the starter model.
"""

import io
import random
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import psutil
import requests

from benchmarks.tiling import ROOT, SHARED
from dashboard.cli.output import print_table
from tests.support.servers import Installation
from tests.support.services import wait_for
from tiling_app.commands.options import load_model
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.model import Model
from tiling_app.engine.studies.shapes import sweep_shapes
from tiling_app.engine.studies.sweeping import solve_shapes

POLL_SECONDS = 0.3  # as the page does
ROUNDS = 3
WARM_UP = 800  # shapes: enough to reach the workers of the long queue


class Engineer:
    """Uses the pages as a browser would."""

    def __init__(self, installation: Installation) -> None:
        self.url = installation.url
        self.session = requests.Session()
        wait_for(lambda: self.session.get(f"{self.url}/accounts/").ok, "the web server")
        self.session.get(installation.run("user", "link", "bench").strip()).raise_for_status()

    def wait_for_workers(self, count: int) -> None:
        workers = f"{self.url}/api/v1/workers"
        wait_for(lambda: self.session.get(workers).json()["count"] == count, "the workers")

    def sweep(self, sizes: dict[str, str]) -> None:
        form = {f"shape.{name}": text for name, text in sizes.items()}
        form |= {"csrfmiddlewaretoken": str(self.session.cookies["opatlas_csrf"])}
        page = self.session.post(
            f"{self.url}/tiling/models/1/sweep/", form | {"chip": DEFAULT_CHIP.name}
        )
        if polled := re.search(r"/jobs/\d+/progress/", page.text):
            while "HX-Refresh" not in self.session.get(self.url + polled[0]).headers:
                time.sleep(POLL_SECONDS)
            page = self.session.get(page.url)
        if "Where the best tiling changes" not in page.text:
            raise RuntimeError(f"the sweep did not finish: {page.url}")


def draw_sizes(model: Model, count: int, draws: random.Random) -> dict[str, str]:
    first, step = draws.randint(1, 64), draws.randint(1, 8)
    main, *others = model.shape_names
    fixed = {name: str(128 * draws.randint(16, 96)) for name in others}
    return {main: f"{first}..{first + step * (count - 1)} step {step}", **fixed}


def solve_alone(model: Model, sizes: dict[str, str]) -> None:
    limits = limits_for(model, DEFAULT_CHIP)
    solve_shapes(model, sweep_shapes(model, sizes, limits), limits)


def servers_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def timed(work: Callable[[], None], cpu: Callable[[], float]) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    wall_before, cpu_before = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - wall_before, cpu() - cpu_before


@click.command()
@click.option("--large", default=8000, show_default=True, help="Shapes in the large sweep.")
@click.option("--seed", type=int, help="Of the shapes. A new one for each run by default.")
def main(large: int, seed: int | None) -> None:
    seed = random.randrange(10**6) if seed is None else seed
    draws = random.Random(seed)
    path = next(SHARED.glob("samples/ffn_modelinfo*"), ROOT / "tiling_app/starter/matmul.yaml")
    model = load_model(str(path), "")
    warm_up, big = draw_sizes(model, WARM_UP, draws), draw_sizes(model, large, draws)
    smalls = [draw_sizes(model, 1000, draws) for _ in range(ROUNDS)]

    with TemporaryDirectory() as home, redirect_stdout(io.StringIO()), ExitStack() as processes:
        installation = Installation(Path(home))
        installation.run("import", path)
        installation.run("user", "add", "bench", "--role", "engineer")

        def add_worker(queue: str) -> None:
            options = ("--queue", queue, "--concurrency", 1)
            processes.enter_context(installation.running("worker", *options))

        processes.enter_context(installation.running("web"))
        add_worker("short")
        add_worker("long")
        engineer = Engineer(installation)
        engineer.wait_for_workers(2)
        engineer.sweep(warm_up)
        solve_alone(model, warm_up)
        pairs = [
            (
                *timed(partial(engineer.sweep, sizes), servers_cpu),
                *timed(partial(solve_alone, model, sizes), time.process_time),
            )
            for sizes in smalls
        ]
        one, _ = timed(partial(engineer.sweep, big), servers_cpu)
        add_worker("long")
        engineer.wait_for_workers(3)
        engineer.sweep(warm_up)
        two, _ = timed(partial(engineer.sweep, big), servers_cpu)

    page, page_cpu, alone, alone_cpu = map(median, zip(*pairs, strict=True))
    rows = [
        ("1,000 shapes: the page with one worker, the solver alone", page, alone, "at most 2"),
        ("The same, in CPU time of all server processes", page_cpu, alone_cpu, ""),
        (f"{large:,} shapes: one worker, two workers", one, two, "at least 1.7"),
    ]
    print_table(
        ["Compared", "First, s", "Second, s", "Ratio", "Goal"],
        ((name, f"{a:.2f}", f"{b:.2f}", f"{a / b:.2f}", goal) for name, a, b, goal in rows),
        f"{model.name}, seed {seed}",
    )


if __name__ == "__main__":
    main()
