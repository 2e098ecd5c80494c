"""Advice as tables for a terminal."""

from collections import Counter
from collections.abc import Iterator
from textwrap import wrap

import click

from dashboard.cli.output import print_table
from dashboard.dtypes import dtype_label
from dashboard.files.text import printable
from rules_app.advisor.engine.compare import Comparison
from rules_app.advisor.engine.report import Block, Cost, Finding, Replacement, Report
from traces_app.engine.details import NO_SHAPES
from traces_app.engine.origins import CallSite

SITES_FOR_EACH_API = 3
NOTE_WIDTH = 92


def print_report(report: Report, by_device: bool) -> None:
    headers = ["Matches", "Host time", *["Device time"] * report.has_device_time]

    def cells(cost: Cost) -> list[str]:
        every = [f"{cost.count:,}", _duration(cost.host), _duration(cost.device)]
        return every[: len(headers)]

    click.echo(
        f"{report.total.count:,} operators, {_duration(report.total.host)} on the host."
        f" Steps: {len(report.steps)}. Ranks: {len(report.ranks)}."
        + (f" Rules for {report.rules}.\n" if report.rules else "\n")
    )
    findings = report.ranked(by_device)
    if findings:
        rows = [[f.api, *cells(f.cost), report.describe_steps(f), _certainty(f)] for f in findings]
        print_table(
            ["API", *headers, "Per step", "Certainty"], rows, "Fused APIs, by time at stake"
        )
    else:
        click.echo("No rule finds a block to fuse.\n")
    for finding in findings:
        _print_blocks(finding)
    if report.evidence == "names":
        click.echo(f"{NO_SHAPES}\n")
    if findings and not report.has_call_sites:
        click.echo("For call sites, profile with with_stack=True.\n")
    if undated := [f.api for f in findings if not f.cann and not f.is_from_names]:
        click.echo(f"No source gives the first CANN version that has {', '.join(undated)}.\n")
    if report.refuted:
        rows = [[r.api, f"{r.cost.count:,}", str(r.reason), _place(r.site)] for r in report.refuted]
        print_table(["API", "Matches", "Why not", "Mostly at"], rows, "Matched, but not advised")
    if report.synchronisations:
        rows = [[s.operator, *cells(s.cost), _place(s.site)] for s in report.synchronisations]
        columns = ["Operator", "Calls", *headers[1:], "Call site"]
        print_table(columns, rows, "Where the host waits for the device")
    if report.upgrades:
        rows = [[u.cann, u.api, *cells(u.gain)] for u in report.upgrades]
        print_table(["CANN", "API", *headers], rows, "What a newer CANN would add")
    if report.uncovered:
        rows = [[u.pattern, *cells(u.cost), _place(u.site)] for u in report.uncovered]
        print_table(["Sequence", *headers, "Mostly at"], rows, "Repeated, and covered by no rule")


def _certainty(finding: Finding) -> str:
    is_mixed = 0 < finding.confirmed < finding.cost.count
    return f"{finding.confirmed:,} confirmed" if is_mixed else finding.certainty


def _print_blocks(finding: Finding) -> None:
    """Lines that take the same code are listed together."""
    by_code: dict[str, list[Block]] = {}
    for block in finding.blocks:
        if block.site or block.replacement:
            by_code.setdefault(block.replacement.code if block.replacement else "", []).append(
                block
            )
    if by_code:
        click.secho(
            printable(finding.api) + f" (CANN {finding.cann} or later)" * bool(finding.cann),
            bold=True,
        )
    for blocks in list(by_code.values())[:SITES_FOR_EACH_API]:
        counts: Counter[str] = Counter()
        for block in blocks:
            certainty = "confirmed" if block.is_confirmed else "likely"
            counts[certainty + f" at {_place(block.site)}" * bool(block.site)] += block.cost.count
        for place, count in list(counts.items())[:SITES_FOR_EACH_API]:
            click.echo(f"  {count:,} {place}")
        if replacements := [block.replacement for block in blocks if block.replacement]:
            for line in _described(replacements):
                click.echo(f"    {printable(line)}")
        click.echo()


def _described(alike: list[Replacement]) -> Iterator[str]:
    """All but the code is a comment, so that the whole can be pasted."""
    replacement = alike[0]
    for operand in replacement.operands:
        shape = "" if operand.shape is None else str(list(operand.shape))
        origin = operand.made_by and f"({operand.made_by})"
        if facts := [*filter(None, (operand.dtype and dtype_label(operand.dtype), shape, origin))]:
            yield f"# {operand.name}: {' '.join(facts)}"
    yield from replacement.code.splitlines()
    passed_over = {f"Not {o.api}: {o.reason}": None for each in alike for o in each.passed_over}
    for note in (*replacement.notes, *passed_over):
        yield from wrap(str(note), NOTE_WIDTH, initial_indent="# ", subsequent_indent="#   ")


def print_comparison(comparison: Comparison) -> None:
    def times(before: float, after: float) -> str:
        return f"{_duration(before)} → {_duration(after)}"

    headers = ["API", "Matches", "Host time", *["Device time"] * comparison.has_device_time]
    rows = [
        [
            row.api or "All aten operators",
            f"{row.before.count:,.6g} → {row.after.count:,.6g}",
            times(row.before.host, row.after.host),
            times(row.before.device, row.after.device),
        ][: len(headers)]
        for row in comparison.rows
    ]
    print_table(headers, rows, "Before → after" + ", per step" * comparison.is_per_step)
    click.echo(f"Elapsed: {times(*comparison.elapsed)}")


def _place(site: CallSite | None) -> str:
    if site is None:
        return ""
    text = str(site.frame) + (f" ({site.frame.function})" if site.frame.function else "")
    text += ", backward" * site.backward
    text += f", from {site.via}" if site.via else ""
    return printable(text)  # a trace's text must not steer the terminal


def _duration(nanoseconds: float) -> str:
    for unit, name in ((1e9, "s"), (1e6, "ms")):
        if abs(nanoseconds) >= unit:
            return f"{nanoseconds / unit:,.2f} {name}"
    return f"{nanoseconds / 1e3:,.1f} µs"
