from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.contrib.staticfiles.finders import find
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard import __version__
from dashboard.accounts.access import engineers_only
from dashboard.chips import USUAL_CHIP, chip_choices
from dashboard.importing.forms import UploadForm
from dashboard.ui.downloads import download
from dashboard.ui.forms import posted
from dashboard.ui.tables import render_list
from traces_app.filters import TraceFilters
from traces_app.forms import TraceEditForm
from traces_app.models import StoredTrace
from traces_app.pages import chosen_chip, trace_page
from traces_app.tables import KernelTable, TraceTable

STYLESHEETS = ("dashboard/tokens.css", "dashboard/opatlas.css", "traces/traces.css")


def traces(request: HttpRequest) -> HttpResponse:
    filters = TraceFilters(request.GET, StoredTrace.objects.select_related("created_by"))
    context = {"filters": filters, "upload": UploadForm()}
    return render_list(
        request, "traces/list.html", TraceTable(filters.qs), "traces", context, StoredTrace.delete
    )


@trace_page
def overview(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    """Each area's answer in short, as the panels of the slot "trace.overview"."""
    chip = chosen_chip(request, trace) or USUAL_CHIP
    context: dict[str, object] = {"trace": trace, "chip": chip, "chips": chip_choices([chip])}
    if request.GET.get("export") != "html":
        return render(request, "traces/overview.html", context)
    styles = (Path(str(find(name))).read_text() for name in STYLESHEETS)
    context |= {"styles": "".join(styles), "server": settings.OPATLAS_URL, "version": __version__}
    page = render_to_string("traces/overview_file.html", context, request)
    return download(page, f"{trace.name}-overview.html", "text/html; charset=utf-8")


@trace_page
def kernels(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    table = KernelTable(trace.kernels())
    return render_list(request, "traces/kernels.html", table, "kernels", {"trace": trace})


@engineers_only
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    form = TraceEditForm(posted(request), get_object_or_404(StoredTrace, pk=pk))
    if form.is_valid():
        form.save_changes()
        return redirect(form.instance)
    return render(request, "traces/edit.html", {"form": form, "trace": form.instance})


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    trace.delete()
    messages.success(request, _("%(name)s is deleted.") % {"name": trace.name})
    return redirect("traces:list")
