from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import admins_only, signed_in_user
from dashboard.api.forms import validated
from dashboard.files.problems import Problem
from dashboard.importing.forms import AnswerForm, UploadForm
from dashboard.importing.importers import importers
from dashboard.importing.pipeline import left_as_it_is
from dashboard.importing.tasks import IMPORT_KINDS, answer_import, start_import, start_vendor_import
from dashboard.jobs.models import Job
from dashboard.ui.forms import posted


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        job = start_import(**form.cleaned_data, user=signed_in_user(request))
        return redirect(job.url + ("?open" if "open" in request.GET else ""))
    return render(request, "importing/upload.html", {"form": form, "importers": list(importers)})


@admins_only
@require_POST
def fetch_vendor(request: HttpRequest) -> HttpResponse:
    return redirect(start_vendor_import(signed_in_user(request)).url)


@require_safe
def result(request: HttpRequest, pk: int) -> HttpResponse:
    """With `?open`, a lone item that there is nothing to say about is shown at once."""
    job = get_object_or_404(Job, pk=pk, kind__in=IMPORT_KINDS)
    labels = {importer.kind: importer.label for importer in importers}
    items, questions = (
        [item | {"label": labels[item["kind"]]} for item in job.result.get(key, [])]
        for key in ("items", "questions")
    )
    problems, warnings = (
        list(map(Problem.from_stored, job.result.get(key, []))) for key in ("problems", "warnings")
    )
    if "open" in request.GET and len(items) == 1 and not (problems or warnings):
        return redirect(items[0]["url"])
    asked = {left_as_it_is(question["title"]) for question in questions}
    context = {
        "job": job,
        "items": items,
        "questions": questions,
        "problems": [problem for problem in problems if problem.cause not in asked],
        "warnings": warnings,
    }
    return render(request, "importing/result.html", context)


@require_POST
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    choice = validated(AnswerForm(request.POST)).cleaned_data["on_clash"]
    return redirect(answer_import(pk, choice, signed_in_user(request)).url)
