"""The downloads that pages and the API share."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404

from dashboard.files.text import printable
from dashboard.jobs.models import Job
from dashboard.ui.downloads import download
from ops_app.validation.engine.junit import junit_report
from ops_app.validation.models import Result, Run, Status, Suite
from ops_app.validation.suites import export_cases


def download_cases(suite_pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=suite_pk)
    return download(export_cases(suite), f"{suite}.csv", "text/csv; charset=utf-8")


def download_junit(run_pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.exclude(status=Status.PENDING), pk=run_pk)
    report = junit_report(run.suite.name, run.results.all().outcomes())
    return download(report, f"{run.file_stem}.xml", "application/xml")


def download_tensors(run_pk: int, position: int) -> FileResponse:
    result = get_object_or_404(Result, run=run_pk, position=position)
    return _archive(result.tensors, f"{result.run.file_stem}-{result}")


def download_data(job: Job) -> FileResponse:
    return _archive(job.result.get("file", ""), job.title)


def _archive(name: str, title: str) -> FileResponse:
    if not (name and default_storage.exists(name)):
        raise Http404
    filename = printable(title) + ".zip"
    return FileResponse(default_storage.open(name), as_attachment=True, filename=filename)
