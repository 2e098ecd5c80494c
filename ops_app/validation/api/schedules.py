from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import validated
from dashboard.jobs.schedules import start_now
from ops_app.validation.api.schemas import RunOut, ScheduleIn, ScheduleOut
from ops_app.validation.forms import ScheduleForm, new_schedule
from ops_app.validation.models import Run, Suite, SuiteSchedule

router = Router()


@router.get("/schedules", response=list[ScheduleOut])
@paginate
def list_schedules(request: HttpRequest) -> QuerySet[SuiteSchedule]:
    return SuiteSchedule.objects.all()


@router.post("/suites/{int:pk}/schedules", response={201: ScheduleOut})
def add_schedule(request: HttpRequest, pk: int, body: ScheduleIn) -> Status[SuiteSchedule]:
    schedule = new_schedule(get_object_or_404(Suite, pk=pk), signed_in_user(request))
    return Status(201, validated(ScheduleForm(body.dict(), schedule)).save())


@router.put("/schedules/{int:pk}", response=ScheduleOut)
def replace_schedule(request: HttpRequest, pk: int, body: ScheduleIn) -> SuiteSchedule:
    return validated(ScheduleForm(body.dict(), get_object_or_404(SuiteSchedule, pk=pk))).save()


@router.delete("/schedules/{int:pk}", response={204: None})
def delete_schedule(request: HttpRequest, pk: int) -> None:
    get_object_or_404(SuiteSchedule, pk=pk).delete()


@router.post("/schedules/{int:pk}/run", response={202: RunOut})
def run_schedule(request: HttpRequest, pk: int) -> Status[Run]:
    return Status(202, Run.objects.get(job=start_now(get_object_or_404(SuiteSchedule, pk=pk))))
