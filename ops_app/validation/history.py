"""Each result is set against its case's last one when its run ends, so pages only read."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from operator import attrgetter
from typing import NamedTuple, get_args

from django.db.models import Count, Max, QuerySet

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.results import Status as Verdict
from ops_app.validation.engine.results import overall
from ops_app.validation.models import Result, Run, Status, Suite
from ops_app.validation.models.runs import FAILING, FLAKY_TRAIL, TRAIL_LENGTH, ResultQuerySet

PASS, FAIL = "p", "f"
TREND_RUNS = 60
HISTORY_FIELDS = ["is_current", "change", "trail", "failing_since_id", "last_passed_id"]


def conclude(run: Run, tried: Container[int] | None = None) -> bool:
    """Gives the run its verdict, and says whether anything changed state. Needs a transaction.

    Only the results that were `tried`, by default all, enter the history: a case that an upload
    lacks is an error of that run, but says nothing about the device.
    """
    suite = Suite.objects.select_for_update().get(pk=run.suite_id)  # one run ends at a time
    results = list(run.results.all().listed())
    current = {each.name: each for each in current_results(run).listed()}
    live = set(suite.cases.values_list("name", flat=True))
    followed, superseded = [], []
    for result in results:
        before = current.get(result.name)
        # A run that is overtaken by a later one must not turn the state back.
        is_news = result.name in live and not (before and before.run_id > run.pk)
        if is_news and result.status != Status.SKIPPED and (tried is None or result.pk in tried):
            _follow(result, before)
            followed.append(result)
            superseded += [before.pk] if before else []
    Result.objects.filter(pk__in=superseded).update(is_current=False)
    _save_history(followed)

    previous = run.track.concluded().first()
    changes = Counter(result.change for result in results if result.change)
    run.counts = Counter(result.status for result in results) + changes
    run.status = Status(overall(status for status in get_args(Verdict) if status in run.counts))
    run.save(update_fields=["status", "counts"])
    if run.pk > (suite.last_run_id or 0):
        Suite.objects.filter(pk=suite.pk).update(last_run=run)
    went_blind = run.status == Status.SKIPPED and previous and previous.status != Status.SKIPPED
    return bool(changes or went_blind)


def withdraw(run: Run) -> None:
    """Undoes `conclude`, for a run that is about to be deleted. Needs a transaction."""
    suite = Suite.objects.select_for_update().get(pk=run.suite_id)
    run.refresh_from_db()  # it may have ended meanwhile
    if not run.can_be_deleted:
        raise InputError(say("later runs build on this one; delete those first"))
    # A case that was deleted or switched off, and came back, began its history afresh.
    continued = run.results.all().current().exclude(trail__in=(PASS, FAIL))
    earlier = Result.objects.filter(
        run__in=run.track.filter(pk__lt=run.pk), name__in=continued.values("name")
    )
    followed = earlier.exclude(trail="").order_by().values("name")
    Result.objects.filter(pk__in=followed.annotate(last=Max("pk")).values("last")).update(
        is_current=True
    )
    suite.last_run = suite.runs.all().concluded().exclude(pk=run.pk).first()
    suite.save(update_fields=["last_run"])


def _follow(result: Result, before: Result | None) -> None:
    was_failing = before is not None and before.is_failing
    result.is_current = True
    result.trail = (before.trail if before else "") + (FAIL if result.is_failing else PASS)
    result.trail = result.trail[-TRAIL_LENGTH:]
    if result.is_failing != was_failing:
        result.change = Result.Change.BROKEN if result.is_failing else Result.Change.FIXED
    if result.is_failing:
        result.failing_since_id = (before and before.failing_since_id) or result.run_id
        if before:
            result.last_passed_id = before.last_passed_id if was_failing else before.run_id


def _save_history(results: list[Result]) -> None:
    """Most cases share their history, so this takes a few statements, and no CASE for each row."""
    alike = defaultdict(list)
    for result in results:
        alike[attrgetter(*HISTORY_FIELDS)(result)].append(result.pk)
    for values, pks in alike.items():
        Result.objects.filter(pk__in=pks).update(**dict(zip(HISTORY_FIELDS, values, strict=True)))


def current_results(run: Run) -> ResultQuerySet:
    """Each case's last verdict on that run's track."""
    # Naming every status that one can have keeps SQLite from reading a year of older results.
    return Result.objects.current().filter(run__in=run.track, status__in=(*FAILING, Status.PASSED))


class Failing(NamedTuple):
    cases: int
    last_run: int


def failing_by_suite() -> dict[int, Failing]:
    """On any track. A suite's last run may be a simulation, or of one case, and pass."""
    results = Result.objects.current().failing().order_by().values_list("run__suite")
    rows = results.annotate(cases=Count("name", distinct=True), last=Max("run"))
    return {suite: Failing(cases, last) for suite, cases, last in rows}


def latest_of_each_track(suite: Suite) -> QuerySet[Run]:
    tracks = suite.runs.all().concluded().order_by().values("candidate", "chip")
    return Run.objects.filter(pk__in=tracks.annotate(last=Max("pk")).values("last"))


def pick_track(latest: Sequence[Run], candidate: str | None, chip: str) -> Run | None:
    """With no candidate, the track that ran last."""
    named = (
        run for run in latest if not candidate or (run.candidate, run.chip) == (candidate, chip)
    )
    return next(named, None)


class Excerpt(NamedTuple):
    results: list[Result]
    total: int


class History(NamedTuple):
    runs: list[Run]  # oldest first
    failing: Excerpt  # the latest to break come first
    fixed: Excerpt  # by their last run
    flaky: Excerpt


def history_of(latest: Run, limit: int | None, offset: int = 0) -> History:
    """`limit` and `offset` apply to each list of cases."""

    rows = current_results(latest).values_list("pk", "failing_since", "change", "trail", named=True)
    failing = [row for row in rows if row.failing_since]
    failing.sort(key=attrgetter("failing_since"), reverse=True)
    lists = (
        [row.pk for row in failing],
        [row.pk for row in rows if row.change == Result.Change.FIXED],
        [row.pk for row in rows if FLAKY_TRAIL.search(row.trail)],
    )
    results = Result.objects.all().listed().select_related("failing_since")
    shown = results.in_bulk([pk for pks in lists for pk in pks[offset:][:limit]])
    return History(
        list(latest.track.concluded()[:TREND_RUNS])[::-1],
        *(Excerpt([shown[pk] for pk in pks[offset:][:limit]], len(pks)) for pks in lists),
    )
