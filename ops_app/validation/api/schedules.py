from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import filtered, validated
from dashboard.jobs.models import Schedule
from dashboard.jobs.schedules import start_now
from ops_app.validation.api.common import given
from ops_app.validation.api.schemas import RunOut, ScheduleIn, ScheduleOut
from ops_app.validation.filters import ScheduleFilters
from ops_app.validation.forms.schedules import CronForm, ScheduleForm
from ops_app.validation.models import Run, Suite, SuiteSchedule
from ops_app.validation.schedules import new_schedule, save_schedule

router = Router()


class UpcomingOut(Schema):
    upcoming: list[datetime]


@router.get("/schedules", response=list[ScheduleOut])
@paginate
def list_schedules(
    request: HttpRequest, suite: int | None = None, q: str = "", candidate: str = ""
) -> QuerySet[SuiteSchedule]:
    schedules = SuiteSchedule.objects.filter(**given(suite=suite))
    return filtered(ScheduleFilters(request.GET, schedules))


@router.get("/schedules/upcoming", response=UpcomingOut)
def preview_schedule(request: HttpRequest, cron: str, time_zone: str = "UTC") -> Schedule:
    """When such a schedule would run. Nothing is saved."""
    return validated(CronForm({"cron": cron, "time_zone": time_zone})).instance


@router.get("/schedules/{int:pk}", response=ScheduleOut)
def get_schedule(request: HttpRequest, pk: int) -> SuiteSchedule:
    return get_object_or_404(SuiteSchedule, pk=pk)


@router.post("/suites/{int:pk}/schedules", response={201: ScheduleOut})
def add_schedule(request: HttpRequest, pk: int, body: ScheduleIn) -> Status[SuiteSchedule]:
    schedule = new_schedule(get_object_or_404(Suite, pk=pk), signed_in_user(request))
    return Status(201, save_schedule(validated(ScheduleForm(body.dict(), schedule)).instance))


@router.put("/schedules/{int:pk}", response=ScheduleOut)
def replace_schedule(request: HttpRequest, pk: int, body: ScheduleIn) -> SuiteSchedule:
    return validated(ScheduleForm(body.dict(), get_object_or_404(SuiteSchedule, pk=pk))).save()


@router.delete("/schedules/{int:pk}", response={204: None})
def delete_schedule(request: HttpRequest, pk: int) -> None:
    get_object_or_404(SuiteSchedule, pk=pk).delete()


@router.post("/schedules/{int:pk}/run", response={202: RunOut})
def run_schedule(request: HttpRequest, pk: int) -> Status[Run]:
    return Status(202, Run.objects.get(job=start_now(get_object_or_404(SuiteSchedule, pk=pk))))
