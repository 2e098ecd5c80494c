from collections.abc import Iterator, Sequence
from itertools import islice

from django.db.models import Count, Max, Min
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Area, Hit, News, Page, Panel, Searcher
from dashboard.names import normalise
from dashboard.ui.formats import phrase
from ops_app.catalogue.engine.matrix import Column
from ops_app.validation.coverage import coverage
from ops_app.validation.filters import matching_suites
from ops_app.validation.history import failing_by_suite
from ops_app.validation.installed import golden_script, has_kernel
from ops_app.validation.models import SIMULATION, Result, Run, Status, Suite, SuiteSchedule
from ops_app.validation.models.runs import RESULT_TRACK_FIELDS
from ops_app.validation.schedules import find_obstacles
from ops_app.validation.tasks.runs import start_run
from ops_app.validation.traced import summarise
from traces_app.models import StoredTrace
from traces_app.tabs import TraceTab, trace_tabs

SUITES_ON_A_CARD = 6


def find_suites(query: str, limit: int) -> Iterator[Hit]:
    for suite in matching_suites(Suite.objects.all().in_use_first(), query)[:limit]:
        cases = ngettext("%d case", "%d cases", suite.case_count) % suite.case_count
        yield Hit(
            suite.name, suite.get_absolute_url(), _("Suite"), f"{cases} {suite.place}".strip()
        )
    number = query.casefold().removeprefix("run").strip(" #")
    if number.isdecimal() and (run := Run.objects.all().listed().filter(pk=int(number)).first()):
        yield Hit(str(run), run.get_absolute_url(), _("Run"), run.suite.name)


def failing_now(limit: int) -> Iterator[News]:
    tracks = Result.objects.current().failing().values("run__suite", *RESULT_TRACK_FIELDS)
    rows = tracks.annotate(cases=Count("pk"), last=Max("run"), since=Min("failing_since"))
    newest = list(rows.order_by("-last")[:limit])
    runs = Run.objects.all().listed().in_bulk([row["last"] for row in newest])
    for row in newest:
        run = runs[row["last"]]
        title = ngettext(
            "%(suite)s: %(cases)d case fails", "%(suite)s: %(cases)d cases fail", row["cases"]
        )
        since = gettext("since run %s") % row["since"]
        yield News(
            title % {"suite": run.suite, "cases": row["cases"]},
            run.get_absolute_url(),
            run.created_at,
            f"{run.candidate_label} · {since}",
            failing=True,
        )


def blocked_schedules(limit: int) -> Iterator[News]:
    obstacles = find_obstacles(SuiteSchedule.objects.select_related("suite"))
    for schedule, cause in islice(obstacles.items(), limit):
        yield News(
            gettext("%(suite)s: its schedule cannot run") % {"suite": schedule.suite},
            reverse("validation:schedules"),
            timezone.now(),
            f"{schedule.candidate_label} · {phrase(cause)}",
            failing=True,
        )


def fixes(limit: int) -> Iterator[News]:
    for run in Run.objects.all().listed().filter(counts__has_key=Result.Change.FIXED)[:limit]:
        count = run.counts[Result.Change.FIXED]
        title = ngettext(
            "%(suite)s: %(cases)d case fixed", "%(suite)s: %(cases)d cases fixed", count
        )
        title %= {"suite": run.suite, "cases": count}
        yield News(title, run.get_absolute_url(), run.created_at, run.candidate_label)


def home_card(request: HttpRequest) -> dict[str, object]:
    return {
        "suites": Suite.objects.count(),
        "failing": Result.objects.current().failing().count(),
        "schedules": SuiteSchedule.objects.filter(paused=False).count(),
        "run": Run.objects.all().listed().exclude(status=Status.PENDING).first(),
    }


def operator_card(request: HttpRequest, name: str, chip: str) -> dict[str, object]:
    suites = Suite.objects.filter(op_key=normalise(name)).in_use_first()[:SUITES_ON_A_CARD]
    failing = failing_by_suite()
    return {
        "operator": name,
        "chip": chip,
        "suites": [(suite, failing.get(suite.pk)) for suite in suites],
        "has_kernel": has_kernel(name),
        "golden": golden_script(name),
    }


def matrix_rows(
    request: HttpRequest, operator: str, chip: str, columns: Sequence[Column]
) -> dict[str, object] | None:
    covered = coverage(operator, chip, columns)
    if not any(column.cases for column in covered):
        return None
    rows = [
        (_("On a device"), [column.device for column in covered]),
        (_("In simulation"), [column.simulation for column in covered]),
    ]
    return {"columns": covered, "rows": [row for row in rows if any(row[1])]}


def to_validate(request: HttpRequest, trace: StoredTrace, chip: str) -> dict[str, object]:
    return {"trace": trace, "operators": summarise(trace)}


def simulate_starter_suites() -> None:
    """So that a new home shows a run that passed, and one that failed."""
    for suite in Suite.objects.filter(runs=None):
        if has_kernel(suite.op):
            start_run(suite, None, SIMULATION)


extensions.after_starter_set.add(simulate_starter_suites)
extensions.areas.add(
    Area("validation", _("Validation"), _("Is the output right, and if not, since when?"), order=4)
)
extensions.pages.add(
    Page("validation", _("Suites"), "validation:suites", 1),
    Page("validation", _("Runs"), "validation:runs", 2),
    Page("validation", _("Schedules"), "validation:schedules", 3),
    Page("validation", _("Set-up"), "validation:setup", 4),
)
extensions.panels.add(
    Panel("trace.overview", "validation/trace_overview.html", to_validate, order=4)
)
trace_tabs.add(TraceTab(_("Cases"), "validation:trace", 50))
extensions.searchers.add(Searcher(find_suites))
extensions.news_sources.add(failing_now, blocked_schedules, fixes)
extensions.panels.add(
    Panel("home.validation", "validation/home_card.html", home_card),
    Panel("operator", "validation/operator_card.html", operator_card),
    Panel("operator.matrix", "validation/matrix_rows.html", matrix_rows),
)
