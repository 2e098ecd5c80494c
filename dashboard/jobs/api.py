from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.pagination import paginate

from dashboard.api.forms import validated
from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job, Process
from dashboard.jobs.schemas import JobOut, JobWithResult, ProcessOut
from dashboard.jobs.tables import JobFilters

router = Router(tags=["jobs"])


@router.get("/jobs", response=list[JobOut])
@paginate
def list_jobs(request: HttpRequest, q: str = "", state: str = "", kind: str = "") -> QuerySet[Job]:
    filters = JobFilters({"q": q, "state": state, "kind": kind}, Job.objects.listed())
    validated(filters.form)
    jobs: QuerySet[Job] = filters.qs
    return jobs


@router.get("/jobs/{int:pk}", response=JobWithResult)
def get_job(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk)


@router.post("/jobs/{int:pk}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, pk: int) -> Job:
    lifecycle.cancel(get_object_or_404(Job, pk=pk))
    return Job.objects.get(pk=pk)


@router.post("/jobs/{int:pk}/retry", response=JobOut)
def retry_job(request: HttpRequest, pk: int) -> Job:
    lifecycle.retry(get_object_or_404(Job, pk=pk))
    return Job.objects.get(pk=pk)


@router.get("/workers", response=list[ProcessOut])
@paginate
def list_workers(request: HttpRequest) -> QuerySet[Process]:
    """The workers and schedulers that are alive."""
    return Process.objects.alive()
