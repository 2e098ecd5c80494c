from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard.ui.downloads import download_sheet
from tiling_app.engine.chips import PLATFORM_KEYS
from tiling_app.library import known_chips
from tiling_app.models import ImportedChip


@require_safe
def chip_list(request: HttpRequest) -> HttpResponse:
    limits = {
        chip.name: [chip.limits.get(name) for name in PLATFORM_KEYS] for chip in known_chips()
    }
    if request.GET.get("export") == "csv":
        rows = ([name, *sizes] for name, sizes in limits.items())
        return download_sheet(["chip", *PLATFORM_KEYS], rows, "chips")
    imported = ImportedChip.objects.in_bulk(field_name="name")
    chips = [(name, sizes, imported.get(name)) for name, sizes in limits.items()]
    return render(request, "tiling/chips.html", {"names": list(PLATFORM_KEYS), "chips": chips})


@require_POST
def delete_chip(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ImportedChip, pk=pk).delete()
    return redirect("tiling:chips")
