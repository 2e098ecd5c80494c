"""The porting report. The form posts, as it may carry a file; the report itself is a URL."""

from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from dashboard.accounts.access import preferred_chip, public_query
from dashboard.chips import chip_choices, soc_name
from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.ui.tables import render_list
from ops_app.catalogue.engine.porting import USUAL_MOVE, with_outcome
from ops_app.catalogue.engine.support import known_chip
from ops_app.catalogue.engine.usage import write_usage
from ops_app.catalogue.forms import UsageForm
from ops_app.catalogue.links import url_with
from ops_app.catalogue.models import OperatorList
from ops_app.catalogue.porting import port_release, save_list
from ops_app.catalogue.releases import releases_having
from ops_app.catalogue.tables import PortingTable
from ops_app.catalogue.views.scope import Scope, in_release
from ops_app.catalogue.wording import OUTCOMES

MAX_URL_LENGTH = 6000  # servers refuse one past 8,190, and the sign-in page escapes it once more


@public_query
@in_release
def porting(request: HttpRequest, scope: Scope) -> HttpResponse:
    source, target = _chips(request, scope)
    if request.method == "POST":
        form = UsageForm(request.POST, request.FILES)
        if form.is_valid():
            listed = write_usage(form.usage or {})
            return redirect(_report_url(request, scope, source, target, listed))
    else:
        form = UsageForm({"operators": _listed(request)})
    rows = port_release(scope.release, source, target, form.usage) if form.is_valid() else []
    counts = Counter[str](row.outcome for row in rows)
    shown = with_outcome(rows, request.GET.get("outcome"))
    unlisted = [row.operator for row in with_outcome(rows, "unlisted")]
    table = PortingTable(shown, scope.release, source, target)
    context = {
        "scope": scope,
        "form": form,
        "chips": chip_choices([*scope.index.chips, source, target]),
        "source": source,
        "target": target,
        "elsewhere": [each for each in releases_having(unlisted) if not each.is_starter],
        "total": len(rows),
        "outcomes": [(key, *OUTCOMES[key], counts[key]) for key in OUTCOMES if counts[key]],
    }
    return render_list(request, "operators/porting.html", table, f"{source}-to-{target}", context)


def _chips(request: HttpRequest, scope: Scope) -> tuple[str, str]:
    asked = request.POST or request.GET
    mine = soc_name(preferred_chip(request))
    source = asked.get("source") or (USUAL_MOVE[0] if mine in ("", *USUAL_MOVE) else mine)
    target = asked.get("target") or USUAL_MOVE[1]
    declared = [*scope.index.chips, mine]
    return known_chip(source, declared), known_chip(target, declared)


def _report_url(request: HttpRequest, scope: Scope, source: str, target: str, listed: str) -> str:
    release = scope.release
    url = url_with("porting", release=release, source=source, target=target, operators=listed)
    if len(url) <= MAX_URL_LENGTH:
        return url
    key = save_list(listed, is_permanent=request.user.is_authenticated)
    return url_with("porting", release=release, source=source, target=target, list=key)


def _listed(request: HttpRequest) -> str:
    if "list" not in request.GET:
        return request.GET.get("operators", "")
    saved = OperatorList.objects.filter(digest=request.GET["list"]).first()
    if saved is None:
        raise InputError(say("This list is no longer kept. Send it again."))
    return saved.content
