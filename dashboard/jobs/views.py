from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from dashboard.jobs import lifecycle
from dashboard.jobs.filters import JobFilters
from dashboard.jobs.models import Job, Process
from dashboard.jobs.queues import queues
from dashboard.jobs.retention import delete_job
from dashboard.jobs.tables import JobTable
from dashboard.server.health import broker_answers
from dashboard.ui.tables import render_list

PARTS_SHOWN = 100


def job_list(request: HttpRequest) -> HttpResponse:
    filters = JobFilters(request.GET, Job.objects.listed())
    all_queues = queues()
    context = {
        "filters": filters,
        "processes": Process.objects.alive(),
        "queues": all_queues,
        "broker_is_down": any(queue.waiting for queue in all_queues) and not broker_answers(),
    }
    response = render_list(
        request, "jobs/list.html", JobTable(filters.qs), "jobs", context, delete_job
    )
    if request.headers.get("HX-Trigger") == "poll" and not Job.objects.unfinished().exists():
        response.status_code = HTMX_STOP_POLLING
    return response


@require_safe
def job_detail(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    parts = job.parts.summaries().exclude(state=Job.State.SUCCEEDED).order_by("pk")
    more = parts[PARTS_SHOWN:].count()
    context = {"job": job, "parts": parts[:PARTS_SHOWN], "more_parts": more}
    return render(request, "jobs/detail.html", context)


@require_safe
def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by whichever page shows the job, which is loaded again when the job ends."""
    job = get_object_or_404(Job, pk=pk)
    if job.has_ended:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress_bar.html", {"job": job})


@require_POST
def cancel_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    lifecycle.cancel(job)
    return _back(request, job)


@require_POST
def retry_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    lifecycle.retry(job)
    return _back(request, job)


def _back(request: HttpRequest, job: Job) -> HttpResponse:
    """Redirects to the filtered list if the button was there, or else to the job's result."""
    if (query := request.POST.get("list")) is not None:
        return redirect(reverse("jobs:list", query=QueryDict(query)))
    return redirect(job.url or job)
