from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboard.accounts.access import preferred_chip, signed_in_user
from dashboard.api.forms import validated
from dashboard.files.problems import InputError
from dashboard.ui.tables import render_list
from tiling_app.forms import ChipForm
from tiling_app.studies import headroom_of
from tiling_app.tables import HeadroomTable
from tiling_app.tasks import start_trace_sweep
from traces_app.models import StoredTrace
from traces_app.pages import trace_page

UNCOVERED_SHOWN = 8


@trace_page
def trace_headroom(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    named = request.GET.get("chip") or trace.chip or preferred_chip(request)
    form = ChipForm(initial={"chip": named})
    chip = form["chip"].value()
    context: dict[str, object] = {"trace": trace, "form": form, "chip": chip}
    context["is_part_assumed"] = named.casefold() != chip.casefold()
    rows = []
    try:
        found = headroom_of(trace, chip)
    except InputError as error:  # such as a chip whose rates are not known
        context["problem"] = error.phrase
    else:
        rows = found.kernels
        context |= {
            "headroom": found,
            "models": list(dict.fromkeys(each.model for each in rows)),
            "uncovered": found.uncovered[:UNCOVERED_SHOWN],
        }
    table = HeadroomTable(rows, chip)
    return render_list(request, "tiling/headroom.html", table, "headroom", context)


@require_POST
def sweep_trace(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    chip = validated(ChipForm(request.POST)).cleaned_data["chip"]
    model = request.POST.get("model", "")
    return redirect(start_trace_sweep(trace, model, chip, signed_in_user(request)))
