from collections.abc import Iterable, Iterator
from typing import get_args

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from dashboard import extensions
from dashboard.accounts.access import preferred_chip
from dashboard.calls import call_sources
from dashboard.chips import chip_choices, soc_name
from dashboard.dtypes import dtype_labels
from dashboard.extensions import Area, Hit, News, Page, Panel, Searcher
from dashboard.importing.importers import STARTER
from ops_app.catalogue.engine.device_log import read_log
from ops_app.catalogue.engine.support import Kind
from ops_app.catalogue.explaining import explanation_url
from ops_app.catalogue.forms import MAX_QUERY_LENGTH
from ops_app.catalogue.fused import facts_of_call, find_implementations
from ops_app.catalogue.links import page_url, url_with
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import find_entries, search_layers, search_names
from ops_app.catalogue.trace_porting import port_stored_trace, release_for_calls
from ops_app.catalogue.wording import KINDS, chip_names, title
from traces_app.models import StoredTrace
from traces_app.tabs import TraceTab, trace_tabs


def find_operators(query: str, limit: int) -> Iterator[Hit]:
    names = search_names(query)[:limit]
    entries = find_entries(names)
    for name in names:
        if found := entries.get(name):
            entry, release = found
            detail = " · ".join(filter(None, (release.name, chip_names(entry.offers))))
            yield Hit(name, url_with("detail", name), _("Operator"), detail)


def find_apis_and_calls(query: str, limit: int) -> Iterator[Hit]:
    found = search_layers(query) if len(query) <= MAX_QUERY_LENGTH else []
    for kind in get_args(Kind):
        named = [(subject.name, release) for subject, release in found if subject.kind == kind]
        for name, release in named[:limit]:
            shown = name if "::" in query else title(name)  # hits are ranked by their titles
            yield Hit(shown, page_url(kind, name), KINDS[kind], release.name)


def find_errors(text: str, limit: int) -> Iterator[Hit]:
    if log := read_log(text):
        title = ", ".join(dict.fromkeys(log.names[:limit])) or str(_("An API"))
        detail = ", ".join(dtype_labels({each.dtype for each in log.refusals}))
        yield Hit(title, explanation_url(log), _("Explain an error"), detail)


def recent_releases(limit: int) -> Iterator[News]:
    for release in Release.objects.exclude(name=STARTER).order_by("-updated_at")[:limit]:
        count = release.operator_count
        detail = ngettext("%d operator", "%d operators", count) % count
        named = _("Operator release %(name)s") % {"name": release.name}
        title = named if release.is_named else _("Operators imported")
        yield News(title, release.get_absolute_url(), release.updated_at, detail)


def home_card(request: HttpRequest) -> dict[str, object]:
    stored = list(Release.objects.by_precedence())
    return {"release": stored[0] if stored else None, "release_count": len(stored)}


def vendor_step(request: HttpRequest) -> dict[str, object]:
    real = Release.objects.by_precedence().exclude(name=STARTER)
    return {"release": real.filter(repositories__isnull=False).first()}


def calls_on_chip(request: HttpRequest, trace: StoredTrace, chip: str) -> dict[str, object]:
    if not Release.objects.exists():
        return {"trace": trace, "chip": chip}
    release = release_for_calls()
    report = port_stored_trace(trace, release, chip)
    poor = [row for row in report.calls if row.outcome not in ("unknown", "runs")]
    unknown = [row for row in report.calls if row.outcome == "unknown"]
    return {"trace": trace, "chip": chip, "report": report, "poor": poor, "unknown": unknown}


def fused_apis(
    request: HttpRequest, apis: Iterable[str], chip: str = ""
) -> dict[str, object] | None:
    chip = soc_name(chip or preferred_chip(request))
    rows = find_implementations(apis, chip)
    declared = [each for row in rows if row.entry for each in row.entry.chips]
    kept = [
        (name, value) for name, values in request.GET.lists() for value in values if name != "chip"
    ]
    chips = chip_choices([*declared, chip] if chip else declared)
    return {"rows": rows, "chip": chip, "chips": chips, "kept": kept} if rows else None


extensions.areas.add(
    Area(
        "operators",
        _("Operators"),
        _("Does it take these dtypes on my chip?"),
        order=2,
        keeps=("release",),
    )
)
extensions.pages.add(
    Page("operators", _("Catalogue"), "operators:list", 0),
    Page("operators", _("aclnn APIs"), "operators:apis", 0),
    Page("operators", _("PyTorch calls"), "operators:calls", 0),
    Page("operators", _("Porting"), "operators:porting", 1),
    Page("operators", _("Errors"), "operators:explain", 1),
    Page("operators", _("Coverage"), "operators:coverage", 2),
    Page("operators", _("Release diff"), "operators:diff", 3),
    Page("operators", _("Lint"), "operators:lint", 4),
    Page("operators", _("Releases"), "operators:releases", 5),
)
extensions.searchers.add(Searcher(find_operators, public=True))
extensions.searchers.add(Searcher(find_errors, public=True, reads_pasted_text=True))
trace_tabs.add(
    TraceTab(_("On my chip"), "operators:trace", 20, lambda trace: trace.operator_count > 0)
)
extensions.searchers.add(Searcher(find_apis_and_calls, public=True))
call_sources.add(facts_of_call)
extensions.news_sources.add(recent_releases)
extensions.panels.add(
    Panel("home.operators", "operators/home_card.html", home_card, public=True),
    Panel("home.vendor", "operators/vendor_step.html", vendor_step),
    Panel("trace.overview", "operators/trace_overview.html", calls_on_chip, order=1),
    Panel("fused_apis", "operators/fused_apis.html", fused_apis, public=True),
)
