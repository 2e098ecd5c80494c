"""A report as programs read it, from the command or the API. Times are microseconds."""

from collections.abc import Iterable, Iterator
from typing import Any

from dashboard.dtypes import dtype_label
from dashboard.phrases import Phrase
from rules_app.advisor.engine.compare import Comparison, Difference
from rules_app.advisor.engine.report import Block, Cost, Finding, Replacement, Report, Timeline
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
            "certainty": found.certainty,
            "confirmed": found.confirmed,
            "cann": found.cann or None,
            "source": found.source,
            "blocks": [block(each) for each in found.blocks],
        }

    def block(of: Block) -> Json:
        return {
            **cost(of.cost),
            "call_site": of.site and site_json(of.site),
            "match": of.match,
            "certainty": "confirmed" if of.is_confirmed else "likely",
            "replacement": of.replacement and replacement_json(of.replacement),
        }

    return {
        "findings": [{"api": m.api, "pattern": m.pattern, **cost(m.cost)} for m in report.matches],
        "apis": [api(found) for found in report.ranked(by_device)],
        "refuted": [
            {
                "api": r.api,
                "reason": str(r.reason),
                **cost(r.cost),
                "call_site": r.site and site_json(r.site),
            }
            for r in report.refuted
        ],
        "synchronisations": [
            {"operator": s.operator, **cost(s.cost), "call_site": s.site and site_json(s.site)}
            for s in report.synchronisations
        ],
        "evidence": report.evidence,
        "chip": report.chip or None,
        "newer_cann": [{"cann": u.cann, "api": u.api, **cost(u.gain)} for u in report.upgrades],
        "uncovered": [
            {"pattern": u.pattern, **cost(u.cost), "call_site": u.site and site_json(u.site)}
            for u in report.uncovered
        ],
        "operators": cost(report.total),
        "elapsed_us": report.elapsed / 1000,
        "steps": report.steps,
        "ranks": report.ranks,
        "rules": report.rules and report.rules._asdict(),
        "notices": [str(notice) for notice in (*report.notices, *notices)],
    }


def replacement_json(replacement: Replacement) -> Json:
    return {
        "code": replacement.code,
        "operands": [
            {
                "name": operand.name,
                "shape": operand.shape,
                "dtype": operand.dtype and dtype_label(operand.dtype),
                "made_by": operand.made_by,
            }
            for operand in replacement.operands
        ],
        "notes": [str(note) for note in replacement.notes],
        "passed_over": [{"api": o.api, "reason": str(o.reason)} for o in replacement.passed_over],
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
