from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.accounts.access import engineers_only
from dashboard.importing.forms import UploadForm
from dashboard.ui.forms import posted
from dashboard.ui.tables import render_list
from traces_app.filters import TraceFilters
from traces_app.forms import TraceEditForm
from traces_app.models import StoredTrace
from traces_app.pages import trace_page
from traces_app.tables import KernelTable, TraceTable


def traces(request: HttpRequest) -> HttpResponse:
    filters = TraceFilters(request.GET, StoredTrace.objects.select_related("created_by"))
    context = {"filters": filters, "upload": UploadForm()}
    return render_list(
        request, "traces/list.html", TraceTable(filters.qs), "traces", context, StoredTrace.delete
    )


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
