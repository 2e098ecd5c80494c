"""The tiling solver beside NumPy enumeration and SciPy's differential evolution.

Shapes are drawn from the seed. Times are CPU seconds, except for the whole command. The vendor's
sample is read from OPATLAS_SHARED; without it, only the project's own models are run.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path
from statistics import median

import click
import numpy as np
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
from tiling_app.engine.solver.pools import Pool
from tiling_app.engine.solver.search import known_values
from tiling_app.engine.solver.separation import parts_of

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("OPATLAS_SHARED", ROOT.parent / "shared"))
MULTICORE = ROOT / "benchmarks" / "models" / "multicore_ffn.yaml"
STRESS_SHAPE = {"maxTokens": 8192, "K1": 4096, "N1": 11008, "N2": 4096}
ROWS_AT_ONCE = 32  # keeps the enumeration's arrays in the cache, where it is quickest

Sizes = dict[str, int]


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
    """Takes the maximum over pipes at every feasible tiling of a model in two parts.

    It is handed the solver's own tables of each part's costs, so it pays for little else.
    """
    ranges, fixed = search_ranges(model, shape), known_values(model, shape, limits)
    left, right = (Pool(part, ranges, fixed).tilings[: len(part.lanes)] for part in parts_of(model))
    return min(
        float(reduce(np.maximum, map(np.add.outer, left[:, at : at + ROWS_AT_ONCE], right)).min())
        for at in range(0, left.shape[1], ROWS_AT_ONCE)
    )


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
    if sample := next(SHARED.glob("samples/ffn_modelinfo*"), None):
        compare(sample, llm_shapes(rng, shapes), {"Enumeration": enumerated, "Evolution": evolved})
    else:
        print("OPATLAS_SHARED has no samples/ffn_modelinfo.cpp, so it is left out.\n")
    tenfold = {name: 10 * size for name, size in STRESS_SHAPE.items()}
    compare(MULTICORE, [STRESS_SHAPE, *llm_shapes(rng, shapes), tenfold], {"Evolution": evolved})


if __name__ == "__main__":
    main()
