from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from dashboard.accounts.access import public_read
from dashboard.ui.downloads import download_sheet
from dashboard.ui.tables import render_list
from rules_app import exports
from rules_app.engine.diff import diff_sections
from rules_app.engine.lint import find_warnings
from rules_app.engine.overview import build_matrix, build_tree
from rules_app.engine.peer import unmatchable
from rules_app.filters import RuleSetFilters
from rules_app.forms.queries import PeerExportForm
from rules_app.models import Revision, RuleSet
from rules_app.selection import Picker, find_revision
from rules_app.tables import RuleSetTable
from rules_app.views.frame import render_page

MATRIX_COLUMNS = 24


@public_read
@require_safe
def default_set(request: HttpRequest) -> HttpResponse:
    return redirect(RuleSet.objects.default() or "rules:sets")


@public_read
@require_safe
def rule_sets(request: HttpRequest) -> HttpResponse:
    filters = RuleSetFilters(request.GET, Revision.objects.heads())
    table = RuleSetTable(filters.qs)
    if not request.user.is_authenticated:
        table.exclude = ("number", "byline")
    context = {"default_set": RuleSet.objects.default(), "filters": filters}
    return render_list(request, "rules/sets.html", table, "rule-sets", context)


@public_read
@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    """The tree, beside the rules for a pair of versions, or for the entry at one position."""
    revision = find_revision(slug, request.GET.get("revision"))
    book = revision.rulebook
    nodes = build_tree(book)
    picker = Picker.of(book, request.GET)
    shown = next((node for node in nodes if str(node.at) == request.GET.get("entry")), None)
    if shown and shown.entry.pairs:
        picker = Picker(book, (shown.serves or shown.entry.pairs)[-1])
    elif not shown and (in_effect := picker.in_effect):
        shown = next(node for node in nodes if node.at == in_effect.entry)

    warnings = find_warnings(book)
    flagged = {at for warning in warnings for at in warning.entries}
    row_keys = revision.entry_keys()
    sections = {
        section: [
            (rule, book.entries[rule.entry], row_keys.get(rule.entry)) for rule in apis.values()
        ]
        for section, apis in (book.resolved[shown.at] if shown else {}).items()
    }
    return render_page(
        request,
        "rules/overview.html",
        revision,
        picker=picker,
        shown=shown,
        lineage={shown.at, *book.ancestors(shown.at)} if shown else set(),
        tree=[(node, row_keys.get(node.at), node.at in flagged) for node in nodes],
        rules_by_section=sections.items(),
        warnings=warnings,
    )


@public_read
@require_safe
def matrix(request: HttpRequest, slug: str) -> HttpResponse:
    revision = find_revision(slug)
    book = revision.rulebook
    picker = Picker.of(book, request.GET)
    if request.GET.get("export") == "csv":
        rows = build_matrix(book, picker.pair.torch)
        cells = ((row.section, row.api, *row.states.values()) for row in rows)
        return download_sheet(("section", "api", *book.cann_versions), cells, f"{slug}-matrix")
    columns = book.cann_versions[-MATRIX_COLUMNS:]
    rows = build_matrix(book, picker.pair.torch, MATRIX_COLUMNS)
    return render_page(
        request, "rules/matrix.html", revision, picker=picker, columns=columns, rows=rows
    )


@public_read
@require_safe
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    revision = find_revision(slug)
    other = find_revision(request.GET.get("to_set") or slug)
    query = request.GET.dict()
    if other == revision and (earlier := revision.rulebook.cann_versions[-2:-1]):
        query.setdefault("cann", earlier[0])
    pickers = Picker.of(revision.rulebook, query), Picker.of(other.rulebook, query, "to_")
    before, after = (picker.in_effect for picker in pickers)
    return render_page(
        request,
        "rules/compare.html",
        revision,
        other=other.rule_set,
        pickers=pickers,
        diffs=diff_sections(before.sections, after.sections) if before and after else None,
    )


@public_read
@require_safe
def export(request: HttpRequest, slug: str) -> HttpResponse:
    revision = find_revision(slug, request.GET.get("revision"))
    if request.GET.get("format") == "opatlas":
        return exports.download_rules(revision)
    if request.GET.get("format") == "peer":
        return exports.download_for_peer(revision, request.GET)
    # Start from the latest release, which msprof-analyze can only use under an older version.
    form = PeerExportForm(revision.rulebook.fill_in()._asdict() | request.GET.dict())
    filing = form.filing if form.is_valid() else None
    in_effect = revision.rulebook.find(*filing.source) if filing else None
    return render_page(
        request,
        "rules/export.html",
        revision,
        form=form,
        filing=filing,
        in_effect=in_effect,
        left_out=unmatchable(revision.rulebook),
    )
