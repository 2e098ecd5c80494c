"""Advice as tables for a terminal."""

import click

from dashboard.cli.output import print_table
from dashboard.files.text import printable
from rules_app.advisor.engine.compare import Comparison
from rules_app.advisor.engine.report import Cost, Report
from traces_app.engine.origins import CallSite

SITES_FOR_EACH_API = 3


def print_report(report: Report, by_device: bool) -> None:
    headers = ["Matches", "Host time", *["Device time"] * report.has_device_time]

    def cells(cost: Cost) -> list[str]:
        every = [f"{cost.count:,}", _duration(cost.host), _duration(cost.device)]
        return every[: len(headers)]

    click.echo(
        f"{report.total.count:,} operators, {_duration(report.total.host)} on the host."
        f" Steps: {len(report.steps)}. Ranks: {len(report.ranks)}. Rules for {report.rules}.\n"
    )
    findings = report.ranked(by_device)
    if findings:
        rows = [[f.api, *cells(f.cost), report.describe_steps(f)] for f in findings]
        print_table(["API", *headers, "Per step"], rows, "Fused APIs, by time at stake")
    else:
        click.echo("No rule matches this trace.\n")
    if sites := [(f.api, row) for f in findings for row in f.sites[:SITES_FOR_EACH_API]]:
        rows = [[api, _place(row.site), *cells(row.cost)] for api, row in sites]
        print_table(["API", "Call site", *headers], rows, "Where")
    elif findings and not report.has_call_sites:
        click.echo("For call sites, profile with with_stack=True.\n")
    if report.upgrades:
        rows = [[u.cann, u.api, *cells(u.gain)] for u in report.upgrades]
        print_table(["CANN", "API", *headers], rows, "What a newer CANN would add")
    if report.uncovered:
        rows = [[u.pattern, *cells(u.cost), _place(u.site)] for u in report.uncovered]
        print_table(["Sequence", *headers, "Mostly at"], rows, "Repeated, and covered by no rule")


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
