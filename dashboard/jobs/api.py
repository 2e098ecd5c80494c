from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.pagination import paginate

from dashboard.api.forms import filtered
from dashboard.jobs import lifecycle, retention
from dashboard.jobs.filters import JobFilters
from dashboard.jobs.models import Job, Process
from dashboard.jobs.queues import Queue, queues
from dashboard.jobs.schemas import JobOut, JobWithResult, ListedJob, ProcessOut, QueueOut

router = Router(tags=["jobs"])


@router.get("/jobs", response=list[ListedJob])
@paginate
def list_jobs(request: HttpRequest, q: str = "", state: str = "", kind: str = "") -> QuerySet[Job]:
    return filtered(JobFilters({"q": q, "state": state, "kind": kind}, Job.objects.listed()))


@router.get("/jobs/{int:pk}", response=JobWithResult)
def get_job(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk)


@router.delete("/jobs/{int:pk}", response={204: None})
def delete_job(request: HttpRequest, pk: int) -> None:
    retention.delete_job(get_object_or_404(Job, pk=pk))


@router.get("/jobs/{int:pk}/parts", response=list[ListedJob])
@paginate
def list_parts(request: HttpRequest, pk: int, state: Job.State | None = None) -> QuerySet[Job]:
    """What a big job, such as a sweep, is split into."""
    parts = get_object_or_404(Job, pk=pk).parts.summaries().order_by("pk")
    return parts.filter(state=state) if state else parts


@router.post("/jobs/{int:pk}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, pk: int) -> Job:
    lifecycle.cancel(get_object_or_404(Job, pk=pk))
    return Job.objects.get(pk=pk)


@router.post("/jobs/{int:pk}/retry", response=JobOut)
def retry_job(request: HttpRequest, pk: int) -> Job:
    lifecycle.retry(get_object_or_404(Job, pk=pk))
    return Job.objects.get(pk=pk)


@router.get("/queues", response=list[QueueOut])
@paginate
def list_queues(request: HttpRequest) -> list[Queue]:
    return queues()


@router.get("/workers", response=list[ProcessOut])
@paginate
def list_workers(request: HttpRequest) -> QuerySet[Process]:
    """The workers and schedulers that are alive."""
    return Process.objects.alive()
