"""A report as programs read it, from the command or the API. Times are microseconds."""

from collections.abc import Iterable, Iterator
from typing import Any

from dashboard.phrases import Phrase
from rules_app.advisor.engine.compare import Comparison, Difference
from rules_app.advisor.engine.report import Cost, Finding, Report, Timeline
from traces_app.engine.origins import CallSite

Json = dict[str, Any]

SHEET_HEADERS = ("api", "file", "line", "count", "host_time_us", "device_time_us", "backward")


def report_json(report: Report, notices: Iterable[Phrase] = (), by_device: bool = False) -> Json:
    def cost(of: Cost) -> Json:
        device = of.device / 1000 if report.has_device_time else None
        return {"count": of.count, "host_time_us": of.host / 1000, "device_time_us": device}

    def api(found: Finding) -> Json:
        return {
            "api": found.api,
            **cost(found.cost),
            "per_step": found.per_step,
            "per_rank": {rank: cost(its_cost) for rank, its_cost in found.per_rank.items()},
            "call_sites": [
                {**site_json(row.site), **cost(row.cost), "match": row.match} for row in found.sites
            ],
        }

    return {
        "findings": [
            {"api": found.api, "pattern": pattern, **cost(its_cost)}
            for found in report.findings
            for pattern, its_cost in found.patterns.items()
        ],
        "apis": [api(found) for found in report.ranked(by_device)],
        "newer_cann": [{"cann": u.cann, "api": u.api, **cost(u.gain)} for u in report.upgrades],
        "uncovered": [
            {"pattern": u.pattern, **cost(u.cost), "call_site": u.site and site_json(u.site)}
            for u in report.uncovered
        ],
        "operators": cost(report.total),
        "elapsed_us": report.elapsed / 1000,
        "steps": report.steps,
        "ranks": report.ranks,
        "rules": report.rules._asdict(),
        "notices": [str(notice) for notice in (*report.notices, *notices)],
    }


def site_json(site: CallSite) -> Json:
    frame = site.frame
    return {
        "file": frame.file,
        "line": frame.line,
        "function": frame.function,
        "exact": frame.exact,
        "via": site.via and str(site.via),
        "backward": site.backward,
    }


def comparison_json(comparison: Comparison) -> Json:
    def sides(difference: Difference) -> Json:
        return {
            side: {
                "count": rate.count,
                "host_time_us": rate.host / 1000,
                "device_time_us": rate.device / 1000 if comparison.has_device_time else None,
            }
            for side, rate in (("before", difference.before), ("after", difference.after))
        }

    return {
        "per_step": comparison.is_per_step,
        "elapsed_us": {
            "before": comparison.elapsed[0] / 1000,
            "after": comparison.elapsed[1] / 1000,
        },
        "operators": sides(comparison.total),
        "apis": [{"api": row.api, **sides(row)} for row in comparison.apis],
    }


def timeline_json(timeline: Timeline) -> Json:
    return {
        "match": timeline.number,
        "matches": timeline.match_count,
        "rank": timeline.rank,
        "thread": timeline.thread,
        "step": timeline.step,
        "operators": [
            {
                "name": operator.name,
                "role": operator.role,
                "start_us": operator.start / 1000,
                "host_time_us": operator.host / 1000,
                "device_time_us": operator.device and operator.device / 1000,
                "call_site": operator.site and site_json(operator.site),
            }
            for operator in timeline.operators
        ],
    }


def sheet_rows(report: Report) -> Iterator[list[object]]:
    """Under SHEET_HEADERS: each API's total, then its call sites."""
    for found in report.findings:
        for site, cost in [(None, found.cost), *((row.site, row.cost) for row in found.sites)]:
            place = (site.frame.file, site.frame.line) if site else ("", None)
            device = cost.device / 1000 if report.has_device_time else None
            yield [found.api, *place, cost.count, cost.host / 1000, device, site and site.backward]
