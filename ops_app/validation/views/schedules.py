from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import engineers_only, signed_in_user
from dashboard.jobs.schedules import start_now
from dashboard.ui.forms import posted
from dashboard.ui.tables import render_list
from ops_app.validation.filters import ScheduleFilters
from ops_app.validation.forms.schedules import CronForm, ScheduleForm
from ops_app.validation.models import Run, Suite, SuiteSchedule
from ops_app.validation.schedules import find_obstacles, new_schedule, save_schedule
from ops_app.validation.tables import ScheduleTable


@require_safe
def schedule_list(request: HttpRequest) -> HttpResponse:
    schedules = SuiteSchedule.objects.select_related("suite").annotate(last=Max("runs"))
    filters = ScheduleFilters(request.GET, schedules.order_by("pk"))
    runs = Run.objects.all().listed().filter(pk__in=schedules.values("last")).in_bulk()
    hidden = [] if signed_in_user(request).is_engineer else ["actions"]
    table = ScheduleTable(filters.qs, runs, find_obstacles(schedules), exclude=hidden)
    return render_list(
        request, "validation/schedules.html", table, "schedules", {"filters": filters}
    )


@engineers_only
def add(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit(request, new_schedule(get_object_or_404(Suite, pk=pk), signed_in_user(request)))


@engineers_only
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(SuiteSchedule, pk=pk))


def _edit(request: HttpRequest, schedule: SuiteSchedule) -> HttpResponse:
    form = ScheduleForm(posted(request), schedule)
    if form.is_valid():
        save_schedule(form.instance)
        return redirect("validation:schedules")
    context = {"schedule": schedule, "form": form}
    return render(request, "validation/schedule.html", context)


@require_safe
def upcoming(request: HttpRequest) -> HttpResponse:
    """The next runs of a schedule that is being typed."""
    form = CronForm(request.GET)
    times = form.instance.upcoming() if form.is_valid() else []
    return render(request, "validation/upcoming.html", {"form": form, "times": times})


@require_POST
def pause(request: HttpRequest, pk: int) -> HttpResponse:
    schedule = get_object_or_404(SuiteSchedule, pk=pk)
    schedule.paused = "resume" not in request.POST
    schedule.save()
    return redirect("validation:schedules")


@require_POST
def run_now(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(start_now(get_object_or_404(SuiteSchedule, pk=pk)).url)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(SuiteSchedule, pk=pk).delete()
    return redirect("validation:schedules")
