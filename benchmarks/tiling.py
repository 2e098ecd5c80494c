"""The tiling solver beside a NumPy brute force and SciPy's differential evolution.

The FFNs' shapes are drawn from the seed. Times are CPU seconds, except for the whole command. The
vendor's sample, the brute force and seven models are read from OPATLAS_SHARED, if it has them.
"""

import json
import os
import random
import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from pathlib import Path
from statistics import geometric_mean, median

import click
import numpy as np
import yaml
from scipy.optimize import NonlinearConstraint, differential_evolution

from dashboard.cli.output import print_table
from tiling_app.commands.options import load_model
from tiling_app.engine import inputs
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.evaluation import as_inequality
from tiling_app.engine.expressions import maximum
from tiling_app.engine.model import Model
from tiling_app.engine.program import Floats, Program
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solver import solve
from tiling_app.engine.solver.kernel.loading import compiled_search
from tiling_app.engine.solver.plans import known_plans
from tiling_app.engine.solver.separation import limit_name

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("OPATLAS_SHARED", ROOT.parent / "shared"))
MODELS = ROOT / "benchmarks" / "models"
MULTICORE = MODELS / "multicore_ffn.yaml"
STRESS_SHAPE = {"maxTokens": 8192, "K1": 4096, "N1": 11008, "N2": 4096}
ROWS_AT_ONCE = 32  # keeps the enumeration's arrays in the cache, where it is quickest

Sizes = dict[str, int]
Pairs = tuple[tuple[str, int], ...]
Cases = dict[Path, list[list[int]]]  # the shapes of each model


def llm_shapes(rng: random.Random, count: int) -> list[Sizes]:
    widths = [128 * rng.randint(16, 64) for _ in range(count)]
    return [
        {"maxTokens": rng.randint(2048, 16384), "K1": k, "N1": 256 * rng.randint(20, 112), "N2": k}
        for k in widths
    ]


def solved(model: Model, shape: Sizes, limits: Sizes) -> float:
    solution = solve(model, shape, limits)
    assert solution.status == "optimal"
    assert solution.cost is not None
    return solution.cost


def enumerated(model: Model, shape: Sizes, limits: Sizes) -> float:
    """Takes the maximum over pipes at every feasible tiling of a model in two parts."""
    left, right = part_costs(model, tuple(shape.items()), tuple(limits.items()))
    return min(
        float(reduce(np.maximum, map(np.add.outer, left[:, at : at + ROWS_AT_ONCE], right)).min())
        for at in range(0, left.shape[1], ROWS_AT_ONCE)
    )


@cache
def part_costs(model: Model, shape: Pairs, limits: Pairs) -> list[Floats]:
    """Each pipe's cost at each feasible tiling of each part. Cached, so it is not timed."""
    ranges = search_ranges(model, dict(shape))
    fixed = inputs.fixed_values(model) | dict(shape) | {limit_name(k): v for k, v in limits}
    tables = []
    for part in known_plans(model)[0].parts:
        sizes: dict[str, Floats] = {}
        for name in part.names:
            values = np.array(ranges[name], dtype=float)
            grid = {known: each[:, None] for known, each in sizes.items()} | {name: values}
            fits = np.ones(
                np.broadcast_shapes((1, 1), *(each.shape for each in grid.values())), bool
            )
            for each in part.conditions:
                if each.symbols <= {*fixed, *grid}:
                    fits &= np.less_equal(*Program([each.left, each.right])({**fixed, **grid}))
            sizes = {known: np.broadcast_to(each, fits.shape)[fits] for known, each in grid.items()}
        tables.append(Program(part.lanes).table({**fixed, **sizes}, int(fits.sum())))
    return tables


def evolved(model: Model, shape: Sizes, limits: Sizes) -> float:
    """SciPy's defaults, with integer variables and a whole generation to each call."""
    ranges = search_ranges(model, shape)
    cost = Program([maximum(*model.pipes.values())])
    excesses = Program(
        [use / limits[name] - 1 for name, use in model.buffers.items()]
        + [each.left - each.right for each in map(as_inequality, model.constraints)]
    )

    def run(program: Program, steps: Floats) -> Floats:
        sizes = {name: n * ranges[name].step for name, n in zip(ranges, steps, strict=True)}
        return np.array(program(inputs.fixed_values(model) | shape | sizes))

    result = differential_evolution(
        lambda steps: run(cost, steps)[0],
        [(1, len(sizes)) for sizes in ranges.values()],
        constraints=NonlinearConstraint(partial(run, excesses), -np.inf, 0),
        integrality=[True] * len(ranges),
        vectorized=True,
        updating="deferred",
        polish=False,
        rng=0,
    )
    return float(result.fun)


def timed(work: Callable[[], float], runs: int) -> tuple[float, float]:
    """The median time, and the result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return median(times), result


def compare(path: Path, shapes: list[Sizes], peers: dict[str, Callable[..., float]]) -> None:
    model = load_model(str(path), "")
    limits = inputs.limits_for(model, DEFAULT_CHIP)
    first, _ = timed(partial(solved, model, shapes[0], limits), 1)

    def cells(shape: Sizes) -> Iterator[str]:
        seconds, cost = timed(partial(solved, model, shape, limits), 5)
        yield from (" ".join(map(str, shape.values())), f"{seconds * 1e3:.1f}", f"{cost:,.0f}")
        for peer in peers.values():
            peer_seconds, peer_cost = timed(partial(peer, model, shape, limits), 3)
            assert cost <= peer_cost * (1 + 1e-9)
            yield from (f"{peer_seconds * 1e3:.0f}", f"{peer_seconds / seconds:.0f}×")
            yield f"{peer_cost:,.0f}"

    headers = [" ".join(shapes[0]), "Solver ms", "Cost"]
    headers += [header for peer in peers for header in (f"{peer} ms", "Ratio", "Cost")]
    print_table(headers, map(list, map(cells, shapes)), model.name)
    print(f"First call: {first * 1e3:.0f} ms. Whole command: {command_seconds(path):.2f} s.\n")


def against_brute_force(title: str, cases: Cases) -> None:
    """As in a sweep, the solver has met the model before. The first solve is shown apart."""
    brute = runpy.run_path(str(SHARED / "tiling" / "brute_force.py"))["brute"]

    def brute_cost(source: object, shape: Sizes, limits: Sizes) -> float:
        return float(brute(source, shape, limits)[0][0])

    rows, every_ratio = [], []
    for path, shapes in cases.items():
        model, source = load_model(str(path), ""), yaml.safe_load(path.read_text())
        limits = inputs.limits_for(model, DEFAULT_CHIP)
        firsts, times, ratios = [], [], []
        for sizes in shapes:
            shape = dict(zip(model.shape_names, sizes, strict=True))
            firsts.append(timed(partial(solved, model, shape, limits), 1)[0])
            seconds, cost = timed(partial(solved, model, shape, limits), 3)
            peer_seconds, peer_cost = timed(partial(brute_cost, source, shape, limits), 3)
            assert abs(cost / peer_cost - 1) < 1e-9
            times.append(seconds)
            ratios.append(peer_seconds / seconds)
        every_ratio += ratios
        milliseconds = (f"{each * 1e3:.2f}" for each in (firsts[0], median(times), max(times)))
        rows.append(
            [path.stem, *milliseconds, f"{geometric_mean(ratios):.0f}×", f"{min(ratios):.1f}×"]
        )
    print_table(["Model", "First ms", "Median ms", "Slowest ms", "Ratio", "Worst"], rows, title)
    print(f"Geometric mean of {len(every_ratio)} ratios: {geometric_mean(every_ratio):.0f}×\n")


def shared_cases() -> Cases:
    cases: Cases = {}
    folder = SHARED / "tiling" / "models"
    for case in json.loads((folder / "optima.json").read_text()):
        cases.setdefault(folder / case["model"], []).append(list(case["shape"].values()))
    return cases


def command_seconds(path: Path) -> float:
    shape = [f"--shape={name}={size}" for name, size in STRESS_SHAPE.items()]
    command = [sys.executable, "-m", "dashboard", "tile", str(path), *shape, "--json"]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=ROOT)
        times.append(time.perf_counter() - start)
    return median(times)


@click.command(help=__doc__)
@click.option("--seed", default=0)
@click.option("--shapes", default=5, help="How many to draw for each model.")
def main(seed: int, shapes: int) -> None:
    rng = random.Random(seed)
    compiled_search()
    if (SHARED / "tiling").is_dir():
        against_brute_force("Models that the solver was tuned on", shared_cases())
        own = json.loads((MODELS / "shapes.json").read_text())
        against_brute_force("Models written afterwards", {MODELS / name: own[name] for name in own})
    if sample := next(SHARED.glob("samples/ffn_modelinfo*"), None):
        compare(sample, llm_shapes(rng, shapes), {"Enumeration": enumerated, "Evolution": evolved})
    else:
        print("OPATLAS_SHARED has no samples/ffn_modelinfo.cpp, so it is left out.\n")
    tenfold = {name: 10 * size for name, size in STRESS_SHAPE.items()}
    compare(MULTICORE, [STRESS_SHAPE, *llm_shapes(rng, shapes), tenfold], {"Evolution": evolved})


if __name__ == "__main__":
    main()
