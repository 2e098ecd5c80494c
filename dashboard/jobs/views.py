from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job, Process
from dashboard.jobs.tables import JobFilters, JobTable
from dashboard.ui.tables import render_list

PARTS_SHOWN = 100


@require_safe
def job_list(request: HttpRequest) -> HttpResponse:
    filters = JobFilters(request.GET, Job.objects.listed())
    queued = Job.objects.filter(state=Job.State.QUEUED).values("queue").annotate(jobs=Count("pk"))
    context = {
        "filters": filters,
        "processes": Process.objects.alive(),
        "queued": queued.order_by("queue"),
    }
    return render_list(request, "jobs/list.html", JobTable(filters.qs), "jobs", context)


@require_safe
def job_detail(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    parts = job.parts.exclude(state=Job.State.SUCCEEDED).order_by("pk")[:PARTS_SHOWN]
    return render(request, "jobs/detail.html", {"job": job, "parts": parts})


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
    return redirect(job.url or job)


@require_POST
def retry_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    lifecycle.retry(job)
    return redirect(job.url or job)
