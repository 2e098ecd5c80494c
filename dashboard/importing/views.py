from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dashboard.accounts.access import signed_in_user
from dashboard.files.problems import Problem
from dashboard.importing.forms import UploadForm
from dashboard.importing.importers import importers
from dashboard.importing.tasks import ImportJob, start_import
from dashboard.jobs.models import Job
from dashboard.ui.forms import posted


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        return redirect(start_import(**form.cleaned_data, user=signed_in_user(request)).url)
    return render(request, "importing/upload.html", {"form": form, "importers": list(importers)})


@require_safe
def result(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=ImportJob.name)
    labels = {importer.kind: importer.label for importer in importers}
    context = {
        "job": job,
        "items": [item | {"label": labels[item["kind"]]} for item in job.result.get("items", [])],
        "problems": [Problem.from_stored(each) for each in job.result.get("problems", [])],
        "warnings": [Problem.from_stored(each) for each in job.result.get("warnings", [])],
    }
    return render(request, "importing/result.html", context)
