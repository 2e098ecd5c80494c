import os
from pathlib import Path

# Before NumPy loads: nothing here multiplies matrices, and idle BLAS threads spin on the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click

from dashboard.chips import find_family
from dashboard.cli.options import EXISTING_PATH, json_option
from dashboard.cli.output import print_json, progress_bar
from dashboard.files.problems import InputError
from dashboard.phrases import say
from rules_app.advisor.commands.printing import print_comparison, print_report
from rules_app.advisor.engine import findings
from rules_app.advisor.engine.compare import compare_reports
from rules_app.advisor.engine.options import Objector, Options
from rules_app.advisor.engine.summary import comparison_json, report_json
from rules_app.advisor.engine.versions import choose_common_versions, choose_versions
from rules_app.commands.source import load_rules, rules_option
from traces_app.engine.origins import Setup
from traces_app.engine.parallel import DEFAULT_PROCESSES
from traces_app.engine.reader import read_trace


@click.command()
@click.argument("path", metavar="TRACE", type=EXISTING_PATH)
@click.option("--cann", default="", help="CANN version. Default: as the profiler recorded it.")
@click.option("--torch", default="", help="torch version. Default: as the profiler recorded it.")
@click.option("--chip", default="", help="The chip to choose APIs for. Default: the trace's.")
@rules_option
@click.option(
    "--built-in",
    is_flag=True,
    help="With --rules, apply the built-in rules too. Without --rules, they always apply.",
)
@click.option("--before", type=EXISTING_PATH, help="An earlier trace to compare TRACE with.")
@click.option(
    "--by", type=click.Choice(["host", "device"]), default="host", help="Time to rank by."
)
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=DEFAULT_PROCESSES,
    help="How many decode a large JSON trace. Default: one for each core, up to 4.",
)
@json_option
def advise(
    path: Path,
    cann: str,
    torch: str,
    chip: str,
    rules_file: Path | None,
    built_in: bool,
    before: Path | None,
    by: str,
    processes: int,
    as_json: bool,
) -> None:
    """Find the fused APIs that would speed up a profiled step.

    TRACE is a recording, an Ascend trace_view.json or a PyTorch trace, gzipped or not, the
    profiler's .db, or a profiler folder with one or more ranks.
    """
    if chip and not find_family(chip):
        raise InputError(say("“{text}” is not a chip; write one as ascend910b", text=chip))
    book, dataflow_rules = load_rules(rules_file)
    options = Options(
        dataflow_rules, built_in or not rules_file, chip, None if rules_file else _objection()
    )
    choose_versions(book, Setup(), cann, torch)  # refuses a typo before gigabytes are read
    with progress_bar() as progress:
        trace = read_trace(path, progress, processes, details=True, kernels=False)
        earlier = (
            read_trace(before, progress, processes, details=True, kernels=False) if before else None
        )
        setups = earlier.setup if earlier else Setup(), trace.setup
        versions, notices = choose_common_versions(book, *setups, cann, torch)
        report = findings.advise(trace, book, versions, progress, options)
        comparison = None
        if earlier:
            comparison = compare_reports(
                findings.advise(earlier, book, versions, progress, options), report
            )
            notices += earlier.notices

    by_device = by == "device"
    if by_device and not report.has_device_time:
        notices.append(say("The trace has no device time, so the APIs are ranked by host time."))
    for notice in (*report.notices, *notices):
        click.echo(f"note: {notice}", err=True)
    if as_json:
        compared = {"comparison": comparison_json(comparison)} if comparison else {}
        print_json(report_json(report, notices, by_device) | compared)
    elif comparison:
        print_comparison(comparison)
    else:
        print_report(report, by_device)


def _objection() -> Objector:
    from rules_app.advisor.objections import catalogue_objection  # it needs Django

    return catalogue_objection
