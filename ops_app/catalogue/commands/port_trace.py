"""`ops port --trace`."""

import sys
from pathlib import Path

import click

from dashboard.chips import chip_label
from dashboard.cli import FINDINGS
from dashboard.cli.output import print_json, print_problems, print_table, progress_bar
from dashboard.files.problems import Problem
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import Source
from ops_app.catalogue.engine.ported import PortedCall
from ops_app.catalogue.engine.support import known_chip
from ops_app.catalogue.engine.trace_porting import port_trace
from traces_app.engine.reader import read_trace


def port_trace_file(path: Path, chip: str, source: Source, as_json: bool) -> None:
    chip = known_chip(chip, source.index.chips)
    with progress_bar() as progress:
        trace = read_trace(path, progress, details=True)
    report = port_trace(trace, source.layers, chip, trace.setup.torch)
    if as_json:
        print_json({"release": source.release} | in_english(report))
    else:
        if shown := [row for row in report.calls if row.outcome != "runs"]:
            print_table(["Outcome", "Call", "Count", "Where", "What to do"], map(_cells, shown))
        tally = ", ".join(f"{n:,} {each}" for each, n in report.counts.items() if n)
        click.echo(f"Calls on {chip_label(chip)}: {tally or 'none'}.")
        if source.release:
            click.echo(f"Release: {source.release}")
    print_problems(map(Problem, report.notices), "note")
    if report.counts["fails"]:
        sys.exit(FINDINGS)


def _cells(row: PortedCall) -> tuple[object, ...]:
    frames = (row.sites[0].frame, row.sites[0].via) if row.sites else ()
    where = " from ".join(frame.short for frame in frames if frame)
    return row.outcome, row.signature, f"{row.count:,}", where, row.advice
