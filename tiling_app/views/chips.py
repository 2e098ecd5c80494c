from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from dashboard.ui.tables import render_list
from tiling_app.filters import ChipFilters
from tiling_app.models import ImportedChip
from tiling_app.tables import ChipTable


@require_safe
def chip_list(request: HttpRequest) -> HttpResponse:
    filters = ChipFilters(request.GET)
    imported = ImportedChip.objects.in_bulk(field_name="name")
    table = ChipTable(
        [{"name": c.name, "imported": imported.get(c.name), **c.facts} for c in filters.chips]
    )
    return render_list(request, "tiling/chips.html", table, "chips", {"filters": filters})


@require_POST
def delete_chip(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ImportedChip, pk=pk).delete()
    return redirect("tiling:chips")
