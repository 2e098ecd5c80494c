"""The list of operators, and the heatmaps that lead to it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dashboard.accounts.access import preferred_chip, public_read
from dashboard.chips import soc_name
from dashboard.dtypes import dtype_label, dtype_order
from dashboard.ui.tables import render_list
from ops_app.catalogue.engine.index import Facet, Query
from ops_app.catalogue.engine.layers import IMPORT_AGAIN
from ops_app.catalogue.forms import ListForm, parse_query
from ops_app.catalogue.releases import layers_of, search_names
from ops_app.catalogue.tables import OperatorTable
from ops_app.catalogue.views.scope import Scope, in_release

ELSEWHERE_SHOWN = 5


@public_read
@require_safe
@in_release
def operator_list(request: HttpRequest, scope: Scope) -> HttpResponse:
    query, index, layers = parse_query(request.GET), scope.index, layers_of(scope.release)
    if not any(name in request.GET for name in Query._fields):
        query = Query(chip=soc_name(preferred_chip(request)))
    operators, counts = index.browse(query)
    table = OperatorTable(operators, scope.release, query.chip)
    elsewhere = (
        [name for name in search_names(query.q) if name not in index.keys] if query.q else []
    )
    context = {
        "scope": scope,
        "form": ListForm(query, counts, scope.release, scope.releases),
        "elsewhere": elsewhere[:ELSEWHERE_SHOWN],
        "more_elsewhere": len(elsewhere[ELSEWHERE_SHOWN:]),
        "predates_apis": layers.predates_apis and IMPORT_AGAIN,
        "others": layers.search(query.q)[:ELSEWHERE_SHOWN] if query.q else [],
        "unread": scope.release.files.filter(has_problem=True).count(),
    }
    return render_list(request, "operators/list.html", table, "operators", context)


class HeatCell(NamedTuple):
    chip: str
    operators: int
    heat: int  # percent of the largest count in its row


class HeatRow(NamedTuple):
    value: str
    label: str
    cells: list[HeatCell]


def _heatmap(scope: Scope, facet: Facet, label: Callable[[str], str], order: Any) -> dict[str, Any]:
    by_chip = scope.index.coverage(facet)
    rows = []
    for value in sorted(set[str]().union(*by_chip.values()), key=order):
        counts = {chip: counted.get(value, 0) for chip, counted in by_chip.items()}
        most = max(counts.values())
        cells = [HeatCell(chip, count, 100 * count // most) for chip, count in counts.items()]
        rows.append(HeatRow(value, label(value), cells))
    return {"facet": facet, "chips": list(by_chip), "rows": rows}


@public_read
@require_safe
@in_release
def coverage_maps(request: HttpRequest, scope: Scope) -> HttpResponse:
    context = {
        "scope": scope,
        "by_dtype": _heatmap(scope, "dtype", dtype_label, dtype_order),
        "by_category": _heatmap(scope, "category", str, None),
    }
    return render(request, "operators/coverage.html", context)
