from collections.abc import Iterable, Iterator

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from dashboard import extensions
from dashboard.accounts.access import preferred_chip
from dashboard.chips import soc_name
from dashboard.extensions import Area, Hit, News, Page, Panel, Searcher
from dashboard.importing.importers import STARTER
from dashboard.names import operator_key_of_api
from ops_app.definitions.support import will_it_run
from ops_app.forms import chip_choices
from ops_app.models import Release
from ops_app.releases import find_entries, search_names
from ops_app.templatetags.operators import chip_names, url_with


def find_operators(query: str, limit: int) -> Iterator[Hit]:
    names = search_names(query)[:limit]
    entries = find_entries(names)
    for name in names:
        if found := entries.get(name):
            entry, release = found
            detail = " · ".join(filter(None, (release.name, chip_names(entry.offers))))
            yield Hit(name, url_with("detail", name), _("Operator"), detail)


def recent_releases(limit: int) -> Iterator[News]:
    for release in Release.objects.exclude(name=STARTER).order_by("-updated_at")[:limit]:
        count = release.operator_count
        detail = ngettext("%d operator", "%d operators", count) % count
        title = _("Operators imported into %(name)s") % {"name": release.name}
        yield News(title, release.get_absolute_url(), release.updated_at, detail)


def home_card(request: HttpRequest) -> dict[str, object]:
    return {"releases": list(Release.objects.by_precedence())}


def fused_apis(
    request: HttpRequest, apis: Iterable[str], chip: str = ""
) -> dict[str, object] | None:
    chip = soc_name(chip or preferred_chip(request))
    keys = {api: operator_key_of_api(api) for api in apis}
    entries = find_entries(keys.values())
    rows = []
    for api, key in keys.items():
        entry, release = entries.get(key, (None, None))
        answer = will_it_run(entry, chip) if entry and chip else None
        rows.append({"api": api, "key": key, "entry": entry, "release": release, "answer": answer})
    declared = [declared for entry, _ in entries.values() for declared in entry.chips]
    kept = [
        (name, value) for name, values in request.GET.lists() for value in values if name != "chip"
    ]
    chips = chip_choices([*declared, chip] if chip else declared)
    return {"rows": rows, "chip": chip, "chips": chips, "kept": kept} if rows else None


extensions.areas.add(
    Area("operators", _("Operators"), _("Does it take these dtypes on my chip?"), order=2)
)
extensions.pages.add(
    Page("operators", _("Catalogue"), "operators:list", 0),
    Page("operators", _("Porting"), "operators:porting", 1),
    Page("operators", _("Coverage"), "operators:coverage", 2),
    Page("operators", _("Release diff"), "operators:diff", 3),
    Page("operators", _("Lint"), "operators:lint", 4),
    Page("operators", _("Releases"), "operators:releases", 5),
)
extensions.searchers.add(Searcher(find_operators, public=True))
extensions.news_sources.add(recent_releases)
extensions.panels.add(
    Panel("home.operators", "operators/home_card.html", home_card, public=True),
    Panel("fused_apis", "operators/fused_apis.html", fused_apis, public=True),
)
