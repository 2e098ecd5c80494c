import sys
from collections import Counter
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, EXISTING_PATH, json_option
from dashboard.cli.output import print_json, print_table
from dashboard.files.text import read_text
from ops_app.catalogue.commands.source import chosen_source, path_option, release_option
from ops_app.catalogue.engine.ported import COMPARED, Ported
from ops_app.catalogue.engine.porting import port_all, port_listed
from ops_app.catalogue.engine.reports import porting_json
from ops_app.catalogue.engine.support import known_chip
from ops_app.catalogue.engine.usage import MAX_USAGE_BYTES, Usage, read_usage

PLAINEST_CALL = "aten::add"  # a release that knows it has the PyTorch layer


@click.command()
@click.argument("operators", nargs=-1)
@click.option("--from", "source", metavar="CHIP", help="Such as 910b. A trace needs none.")
@click.option("--to", "target", required=True, metavar="CHIP", help="Such as 950.")
@click.option(
    "--file",
    type=EXISTING_FILE,
    help="A list of operators, op_statistic.csv or kernel_details.csv.",
)
@click.option(
    "--trace", type=EXISTING_PATH, help="A profiler trace or a recording, from any machine."
)
@release_option
@path_option
@json_option
def port(
    operators: tuple[str, ...],
    source: str | None,
    target: str,
    file: Path | None,
    trace: Path | None,
    release: str,
    paths: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Show which calls of a trace fail on a chip, or what OPERATORS lose in a move to it.

    With --trace, it lists the calls that fail, fall back to the CPU or run on the AI CPU, and
    exits with 1 if one fails.

    OPERATORS may also be aclnn APIs and PyTorch calls; with none, all that run on the first chip.
    Name the dtypes that one is used with as in RmsNorm:bf16+fp32. Exits with 1 if one loses dtypes,
    if its README crosses the target out, or if none could be compared.
    """
    if trace and not (operators or file):
        from ops_app.catalogue.commands.port_trace import port_trace_file  # it loads NumPy

        port_trace_file(trace, target, chosen_source(paths, release, [PLAINEST_CALL]), as_json)
        return
    if trace or not source:
        raise click.UsageError("give --trace alone, or else --from")
    usage = _usage(operators, file)
    chosen = chosen_source(paths, release, usage)
    source, target = (known_chip(chip, chosen.index.chips) for chip in (source, target))
    if usage:
        rows = port_listed(chosen.catalogue, chosen.layers, source, target, usage)
    else:
        rows = port_all(chosen.catalogue.entries.values(), source, target)
    counts = Counter(row.outcome for row in rows)
    if as_json:
        print_json({"release": chosen.release} | porting_json(source, target, rows))
    else:
        if shown := [row for row in rows if usage or row.outcome not in ("kept", "uncompared")]:
            print_table(["Operator", "Outcome", "Time", "Lost"], map(_cells, shown))
        tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        click.echo(f"From {source} to {target}: {tally or 'no operator is known on the first'}.")
        if chosen.release:
            click.echo(f"Release: {chosen.release}")
    has_compared = any(counts[outcome] for outcome in COMPARED)
    if not has_compared:
        click.echo("No operator has dtypes listed for both chips, so none was compared.", err=True)
    if counts["crossed"] or counts["loses"] or not has_compared:
        sys.exit(FINDINGS)


def _usage(operators: tuple[str, ...], file: Path | None) -> Usage | None:
    if operators and file:
        raise click.UsageError("give OPERATORS or --file, not both")
    if file:
        return read_usage(read_text(file, MAX_USAGE_BYTES), str(file))
    return read_usage(" ".join(operators), "OPERATORS") if operators else None


def _cells(row: Ported) -> tuple[str, ...]:
    share = "" if row.share is None else f"{row.share:.1%}"
    name = f"{row.operator} (for {row.listed_as})" if row.listed_as else row.operator
    return name, row.outcome, share, row.lost_text
