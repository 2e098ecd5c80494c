import sys

import click
from msgspec.structs import asdict

from dashboard.cli import FINDINGS
from dashboard.cli.options import Assignments, json_option
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.phrases import in_english
from tiling_app.commands import options
from tiling_app.commands.chips import chip_unless_limits
from tiling_app.commands.options import amount
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.inputs import limits_for, parse_shape
from tiling_app.engine.solution import Evaluation, Solution
from tiling_app.engine.solver import solve
from tiling_app.engine.units import microseconds


@click.command(epilog=options.LIBRARY_HELP)
@options.model_argument
@click.option(
    "--shape",
    "sizes",
    multiple=True,
    metavar="NAME=N",
    callback=Assignments(str, "a size"),
    help="The size of a shape axis, or for a built-in model also dtype=bf16. Repeats.",
)
@options.chip_option
@options.limit_option
@click.option(
    "--current",
    multiple=True,
    metavar="NAME=N",
    callback=options.whole_numbers,
    help="A size of your present tiling, to compare it with the best. Repeats.",
)
@click.option("--alternatives", default=0, metavar="N", help="Also list the N next best tilings.")
@options.time_limit_option
@options.model_name_option
@json_option
def tile(
    source: str,
    sizes: dict[str, str],
    chip_name: str,
    overrides: dict[str, int],
    current: dict[str, int],
    alternatives: int,
    time_limit: float,
    model_name: str,
    as_json: bool,
) -> None:
    """Find the tiling of lowest cost for MODEL."""
    model = options.load_model(source, model_name)
    chip = chip_unless_limits(chip_name, overrides)
    limits = limits_for(model, chip, overrides)
    shape = parse_shape(model, sizes)
    yours = evaluate(model, shape, limits, current) if current else None
    with progress_bar() as progress:
        solution = solve(
            model,
            shape,
            limits,
            alternatives=alternatives,
            time_limit=time_limit,
            progress=progress,
            is_one_off=True,
        )
    time_us = microseconds(model, solution.cost, limits)
    if as_json:
        context = {"model": model.name, "chip": chip and chip.name, "current": yours}
        print_json(in_english(asdict(solution) | context | {"time_us": time_us}))
    else:
        click.secho(f"{model.name} on {chip.name if chip else 'the limits given'}", bold=True)
        print_solution(solution, model.unit, time_us)
        if yours:
            print_comparison(yours, solution)
    if solution.status == "infeasible":
        sys.exit(FINDINGS)


def print_solution(solution: Solution, unit: str, time_us: float | None) -> None:
    if solution.cost is None:
        click.echo("infeasible: no tiling fits")
        for obstacle in solution.obstacles:
            click.echo(f"  {obstacle.message}")
        return
    proof = "proven" if solution.status == "optimal" else "not proven"
    if solution.gap:
        proof += f", at most {solution.gap:.2%} from the best"
    cost = f"{amount(solution.cost)} {unit}".rstrip()
    if time_us is not None:
        cost = f"{time_us:,.2f} µs" if unit == "us" else f"{cost}, or {time_us:,.2f} µs"
    click.echo(
        f"{solution.status}: cost {cost} (a model estimate), "
        f"{proof}, in {solution.solve_seconds:.3f} s\n"
    )
    print_table(["Size", "Value"], solution.tiling.items())
    print_table(
        ["Pipe", "Cost", ""],
        (
            (pipe, amount(cost), "bottleneck" if pipe == solution.bottleneck else "")
            for pipe, cost in solution.pipes.items()
        ),
    )
    if solution.usage:
        uses = ((name, use, solution.limits[name]) for name, use in solution.usage.items())
        print_table(
            ["Buffer", "Use", "Limit", "Share"],
            (
                (name, amount(use), amount(limit), f"{use / limit:.0%}" if limit else "")
                for name, use, limit in uses
            ),
        )
    if solution.alternatives:
        print_table(
            [*solution.tiling, "Cost", "Over the best"],
            (
                (*other.tiling.values(), amount(other.cost), excess(other.cost, solution.cost))
                for other in solution.alternatives
            ),
            "Alternatives",
        )


def excess(cost: float, best: float) -> str:
    return f"{(cost - best) / abs(best):+.2%}" if best else f"{cost:+g}"


def print_comparison(yours: Evaluation, solution: Solution) -> None:
    best = solution.cost
    distance = "" if best is None else f", {excess(yours.cost, best)} against the best"
    click.echo(f"Your tiling costs {amount(yours.cost)}{distance}")
    for breach in yours.broken:
        click.echo(f"  not feasible: {breach.message}")
