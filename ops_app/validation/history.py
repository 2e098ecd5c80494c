"""A case's history: what changed, and since when it fails.

It is kept for each track: a suite's runs with one candidate, chip and standard. When a run ends,
each result is compared with the case's last one on the track, so that pages only read.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from operator import attrgetter
from typing import NamedTuple, get_args

from django.db.models import Count, Max, QuerySet
from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.case_files import to_cells
from ops_app.validation.engine.results import Status as Verdict
from ops_app.validation.engine.results import overall
from ops_app.validation.models import Result, Run, Status, Suite, SuiteCase
from ops_app.validation.models.runs import (
    FAILING,
    FLAKY_TRAIL,
    RESULT_TRACK_FIELDS,
    TRACK_FIELDS,
    TRAIL_LENGTH,
    ResultQuerySet,
)

PASS, FAIL = "p", "f"
TREND_RUNS = 60
HISTORY_FIELDS = ["is_current", "change", "trail", "failing_since_id", "last_passed_id"]


def conclude(run: Run, tried: Container[int] | None = None) -> bool:
    """Stores the run's verdict, and returns whether a notice is due. Needs a transaction.

    `tried` has the ids of the results that enter the history, by default all. A case that an
    upload lacks is an error of that run, but says nothing about the device.
    """
    suite = Suite.objects.select_for_update().get(pk=run.suite_id)  # one run ends at a time
    results = list(run.results.all().listed())
    current = {each.name: each for each in current_results(run.track).listed()}
    enabled = set(_enabled_cases(suite).values_list("name", flat=True))
    _load_cells_of_changed(results, current)
    extended, superseded = [], []
    for result in results:
        before = current.get(result.name)
        # A run that ends after a later one must not replace its newer verdict.
        is_newest = result.name in enabled and not (before and before.run_id > run.pk)
        if is_newest and result.status != Status.SKIPPED and (tried is None or result.pk in tried):
            _extend_history(result, before)
            extended.append(result)
            superseded += [before.pk] if before else []
    Result.objects.filter(pk__in=superseded).update(is_current=False)
    _save_history(extended)

    previous = run.track.concluded().first()
    changes = Counter(result.change for result in results if result.change)
    run.counts = Counter(result.status for result in results) + changes
    run.status = Status(overall(status for status in get_args(Verdict) if status in run.counts))
    run.save(update_fields=["status", "counts"])
    if run.pk > (suite.last_run_id or 0):
        Suite.objects.filter(pk=suite.pk).update(last_run=run)
    stopped_comparing = (
        run.status == Status.SKIPPED and previous and previous.status != Status.SKIPPED
    )
    return bool(changes or stopped_comparing)


def withdraw(run: Run) -> None:
    """Undoes `conclude`, for a run that is about to be deleted. Needs a transaction."""
    suite = Suite.objects.select_for_update().get(pk=run.suite_id)
    run.refresh_from_db()  # it may have ended meanwhile
    if not run.can_be_deleted:
        raise InputError(say("later runs build on this one; delete those first"))
    names = run.results.all().current().values("name")
    _make_last_current(Result.objects.filter(run__in=run.track.exclude(pk=run.pk), name__in=names))
    suite.last_run = suite.runs.all().concluded().exclude(pk=run.pk).first()
    suite.save(update_fields=["last_run"])


def update_after_edit(suite: Suite) -> None:
    """A deleted or disabled case stops failing. If it comes back, so does its history."""
    enabled = _enabled_cases(suite).values("name")
    results = Result.objects.filter(run__suite=suite)
    results.current().exclude(name__in=enabled).update(is_current=False)
    returned = enabled.exclude(name__in=results.current().values("name"))
    _make_last_current(results.filter(name__in=returned))


def _enabled_cases(suite: Suite) -> QuerySet[SuiteCase]:
    return suite.cases.filter(cells__is_enabled="True")


def _make_last_current(results: ResultQuerySet) -> None:
    by_case = results.exclude(trail="").order_by().values("name", *RESULT_TRACK_FIELDS)
    last = by_case.annotate(last=Max("pk")).values("last")
    Result.objects.filter(pk__in=last).update(is_current=True)


def _load_cells_of_changed(results: list[Result], current: dict[str, Result]) -> None:
    """In one query, as a broken device changes the verdict of every case."""
    pairs = [(result, current[result.name]) for result in results if result.name in current]
    changed = [
        each for new, old in pairs if new.is_failing != old.is_failing for each in (new, old)
    ]
    loaded = Result.objects.only("cells").in_bulk([each.pk for each in changed])
    for each in changed:
        each.cells = loaded[each.pk].cells


def _extend_history(result: Result, before: Result | None) -> None:
    was_failing = before is not None and before.is_failing
    result.is_current = True
    has_changed = result.is_failing != was_failing
    trail = before.trail if before else ""
    if has_changed and result.former_status and (result.former_status in FAILING) == was_failing:
        # Only the default standard has changed, so the case's history starts again.
        has_changed, trail, before = False, "", None
    result.trail = trail + (FAIL if result.is_failing else PASS)
    result.trail = result.trail[-TRAIL_LENGTH:]
    if has_changed and before and was_failing:
        # A pass under a looser tolerance, or on other inputs, shows no fix.
        is_same = _what_is_tested(result) == _what_is_tested(before)
        result.change = Result.Change.FIXED if is_same else Result.Change.EDITED
    elif has_changed:
        result.change = Result.Change.BROKEN
        if before and (failure := _failure_before_edit(result, before)):
            before, was_failing = failure, True
    if result.is_failing:
        result.failing_since_id = (before and before.failing_since_id) or result.run_id
        if before:
            result.last_passed_id = before.last_passed_id if was_failing else before.run_id


def _what_is_tested(result: Result) -> dict[str, str]:
    return to_cells(replace(result.case, remark="", soc_series=(), other_cells={}))


def _failure_before_edit(result: Result, before: Result) -> Result | None:
    """The failure that goes on, if an edit made the case pass and has now been undone."""
    tested = _what_is_tested(result)
    if _what_is_tested(before) == tested:
        return None
    earlier = Result.objects.filter(run__in=result.run.track, name=result.name).exclude(trail="")
    newest_first = earlier.defer("detail").order_by("-run_id").iterator()
    last = next((each for each in newest_first if _what_is_tested(each) == tested), None)
    return last if last and last.is_failing else None


def _save_history(results: list[Result]) -> None:
    """One UPDATE for each distinct history: most cases share one, and `bulk_update` is slow."""
    alike = defaultdict(list)
    for result in results:
        alike[attrgetter(*HISTORY_FIELDS)(result)].append(result.pk)
    for values, pks in alike.items():
        Result.objects.filter(pk__in=pks).update(**dict(zip(HISTORY_FIELDS, values, strict=True)))


def current_results(runs: QuerySet[Run]) -> ResultQuerySet:
    # Listing the statuses makes SQLite use an index, and skip a year of older results.
    return Result.objects.current().filter(run__in=runs, status__in=(*FAILING, Status.PASSED))


def was_judged_by_former_default(run: Run, name: str) -> bool:
    """Whether the standards of 0.2.0 gave a case's last verdict on the run's track."""
    runs = run.track.filter(has_former_default=True)
    return Result.objects.current().filter(name=name, run__in=runs).exists()


def candidate_times(runs: Sequence[Run], cases: int) -> dict[str, dict[int, float]]:
    """For the cases that were slowest in the last timed run: their seconds, by run."""
    timed = Result.objects.filter(run__in=runs).exclude(candidate_seconds=None)
    last = timed.aggregate(last=Max("run"))["last"]
    slowest = timed.filter(run=last).order_by("-candidate_seconds").values_list("name", flat=True)
    times: dict[str, dict[int, float]] = {name: {} for name in slowest[:cases]}
    rows = timed.filter(name__in=times).values_list("name", "run", "candidate_seconds")
    for name, run, seconds in rows:
        times[name][run] = seconds or 0
    return times


class LastVerdict(NamedTuple):
    status: str
    run: Run
    position: int


def last_verdicts(suite: Suite) -> dict[str, LastVerdict]:
    """By case name. Of a case's tracks, the one that `_urgency` ranks highest is shown."""
    results = current_results(suite.runs.all()).order_by()
    runs = Run.objects.filter(pk__in=results.values("run")).in_bulk()
    rows = results.filter(run__in=runs).values_list("name", "status", "run", "position")
    ranked = sorted(rows, key=lambda row: _urgency(runs[row[2]], row[1] in FAILING))
    return {name: LastVerdict(status, runs[run], place) for name, status, run, place in ranked}


def _urgency(run: Run, is_failing: bool) -> tuple[bool, bool, bool, int]:
    """A failure first; then a device; then the cases' own standards; then the latest run."""
    return is_failing, not run.is_simulation, not run.standard, run.pk


class Failing(NamedTuple):
    cases: int
    last_run: int


def failing_by_suite() -> dict[int, Failing]:
    """Counts every track, as the last run may be a simulation that passed."""
    results = Result.objects.current().failing().order_by().values_list("run__suite")
    rows = results.annotate(cases=Count("name", distinct=True), last=Max("run"))
    return {suite: Failing(cases, last) for suite, cases, last in rows}


def latest_of_each_track(suite: Suite) -> list[Run]:
    """The most urgent track comes first."""
    tracks = suite.runs.all().concluded().order_by().values(*TRACK_FIELDS)
    latest = Run.objects.filter(pk__in=tracks.annotate(last=Max("pk")).values("last"))
    failures = Result.objects.current().failing().filter(run__suite=suite).order_by()
    failing = set(failures.values_list(*RESULT_TRACK_FIELDS).distinct())
    return sorted(
        latest,
        key=lambda run: _urgency(run, tuple(run.track_key.values()) in failing),
        reverse=True,
    )


def pick_track(latest: Sequence[Run], candidate: str, chip: str, standard: str) -> Run | None:
    """The track so named, or with no candidate the first."""
    wanted = {"candidate": candidate, "chip": chip, "standard": standard}
    return next((run for run in latest if not candidate or run.track_key == wanted), None)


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

    rows = current_results(latest.track).values_list(
        "pk", "failing_since", "change", "trail", named=True
    )
    failing = [row for row in rows if row.failing_since]
    failing.sort(key=attrgetter("failing_since"), reverse=True)
    lists = (
        [row.pk for row in failing],
        [row.pk for row in rows if row.change == Result.Change.FIXED],
        [row.pk for row in rows if FLAKY_TRAIL.search(row.trail)],
    )
    results = Result.objects.all().listed().select_related("run", "failing_since")
    shown = results.in_bulk([pk for pks in lists for pk in pks[offset:][:limit]])
    return History(
        list(latest.track.concluded()[:TREND_RUNS])[::-1],
        *(Excerpt([shown[pk] for pk in pks[offset:][:limit]], len(pks)) for pks in lists),
    )
