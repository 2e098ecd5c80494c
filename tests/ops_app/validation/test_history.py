from importlib import import_module

import pytest
from django.apps import apps
from django.db import transaction

from dashboard.jobs.models import Job
from ops_app.validation import history
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.models import Channel, Result, Run
from ops_app.validation.suites import delete_case
from ops_app.validation.tasks import notices
from ops_app.validation.tasks.cases import record
from ops_app.validation.tasks.retention import delete_run
from ops_app.validation.tasks.runs import start_run
from tests.ops_app.validation.bench import webhook

STATUSES = {"p": "passed", "f": "failed", "e": "error", "s": "skipped"}


def begin(suite, marks, candidate="simulation", **options):
    """A run whose cases came out as the marks say."""
    run = start_run(suite, None, candidate, **options)
    for result, mark in zip(run.results.all(), marks, strict=True):
        record(result, CaseResult(result.name, "rms_norm", STATUSES[mark], "so it was"))
    return run


def play(suite, *runs, **options):
    begun = [begin(suite, marks, **options) for marks in runs]
    with transaction.atomic():
        return begun, [history.conclude(run) for run in begun]


def current(name="first"):
    return Result.objects.current().get(name=name)


def test_a_failure_knows_its_first_bad_and_last_good_run(suite, viewer):
    runs, changed = play(suite, "pp", "pp", "fp", "sp", "ep")
    assert changed == [False, False, True, False, False]
    assert (current().failing_since, current().last_passed) == (runs[2], runs[1])
    page = viewer.get(current().get_absolute_url())
    assert page.context["milestones"]["first_bad"].run == runs[2]
    assert "norms: 1 case fails" in viewer.get("/").text


def test_newly_failing_and_fixed(suite, viewer):
    runs, _ = play(suite, "fp", "pf")
    assert runs[1].counts == {"passed": 1, "failed": 1, "fixed": 1, "broken": 1}
    past = viewer.get(runs[1].history_url).context["history"]
    assert (past.failing, past.fixed) == (([current("second")], 1), ([current()], 1))
    assert "norms: 1 case fixed" in viewer.get("/").text


@pytest.mark.parametrize(
    ("marks", "is_flaky"), [("ppffpp", False), ("pfpf", True), ("pfpf" + "p" * 9, False)]
)
def test_flaky_is_more_than_a_fault_and_its_fix(suite, marks, is_flaky):
    play(suite, *(mark + "p" for mark in marks))
    assert current().is_flaky == is_flaky
    assert Result.objects.current().flaky().exists() == is_flaky


def test_each_track_has_its_own_history(suite):
    play(suite, "fp", chip="ascend910b")
    _, changed = play(suite, "pp", chip="ascend950")
    assert changed == [False]
    assert (
        Result.objects.current().failing().get().run.candidate_label == "Simulation · Ascend 910B"
    )


def test_the_list_of_suites_shows_a_failure_that_the_last_run_lacks(suite, viewer):
    [bad], _ = play(suite, "fp", chip="ascend910b")
    play(suite, "pp", chip="ascend950")
    assert history.failing_by_suite() == {suite.pk: (1, bad.pk)}
    assert f'href="{bad.get_absolute_url()}"' in viewer.get("/validation/suites/").text


def test_a_pass_under_another_standard_fixes_nothing(suite, viewer):
    (good, bad), _ = play(suite, "pp", "fp")
    [loose], changed = play(suite, "pp", standard="cosine")
    assert (loose.counts, changed) == ({"passed": 2}, [False])
    assert "norms: 1 case fails" in viewer.get("/").text
    [again], changed = play(suite, "fp")
    failure = again.results.first()
    assert (changed, failure.failing_since, failure.last_passed) == ([False], bad, good)
    assert viewer.get(loose.history_url).context["history"].runs == [loose]


def edit_first(suite, **cells):
    row = suite.cases.get(name="first")
    row.cells |= cells
    row.save()


@pytest.mark.parametrize(
    ("cells", "change"),
    [
        ({"precision_tolerances": "((0.5, 0.5),)"}, "edited"),
        ({"standard": "cosine"}, "edited"),
        ({"seed": "77"}, "edited"),
        ({"remark": "known"}, "fixed"),
    ],
)
def test_a_pass_after_an_edit_is_no_fix(suite, viewer, cells, change):
    play(suite, "fp")
    edit_first(suite, **cells)
    [run], _ = play(suite, "pp")
    assert run.counts == {"passed": 2, change: 1}
    assert f"?change={change}" in viewer.get(run.get_absolute_url()).text
    assert ("1 case fixed" in viewer.get("/").text) == (change == "fixed")


def test_undoing_an_edit_keeps_the_first_bad_run(suite):
    (good, bad), _ = play(suite, "pp", "fp")
    edit_first(suite, standard="cosine")
    play(suite, "pp", "pp")
    edit_first(suite, standard="")
    play(suite, "fp")
    assert (current().change, current().failing_since, current().last_passed) == (
        "broken",
        bad,
        good,
    )


def test_a_passing_simulation_hides_no_failure_of_a_device(suite, viewer):
    [bad], _ = play(suite, "fp", candidate="npu")
    play(suite, "pp")
    rows = viewer.get(suite.get_absolute_url(), {"export": "csv"}).text.splitlines()[1:]
    assert [(row.split(",")[1], row.split(",")[-1]) for row in rows] == [
        ("failed", "npu"),
        ("passed", "npu"),
    ]
    assert viewer.get(f"{suite.get_absolute_url()}history/").context["latest"] == bad
    assert viewer.get(f"/api/v1/validation/suites/{suite.pk}/history").json()["failing_count"] == 1


def test_a_case_that_is_disabled_and_enabled_keeps_its_history(suite, engineer):
    (good, bad), _ = play(suite, "pp", "fp")
    url = f"/api/v1/validation/suites/{suite.pk}/cases/{suite.cases.first().pk}"
    engineer.patch(url, {"is_enabled": "False"}, "application/json")
    play(suite, "sp")
    assert not Result.objects.current().failing().exists()
    engineer.patch(url, {"is_enabled": "True"}, "application/json")
    assert play(suite, "fp")[1] == [False]
    assert (current().trail, current().failing_since, current().last_passed) == ("pff", bad, good)


def test_an_overtaken_run_changes_nothing(suite):
    slow = begin(suite, "ff")
    [quick], _ = play(suite, "pp")
    assert not history.conclude(slow)
    suite.refresh_from_db()
    assert (slow.status, current().run, suite.last_run) == ("failed", quick, quick)


def test_a_suite_that_stops_comparing_is_news_once(suite):
    assert play(suite, "pp", "ss", "ss")[1] == [False, True, False]


def test_a_deleted_case_stops_failing_and_keeps_its_results(suite):
    play(suite, "fp")
    delete_case(suite.cases.first())
    assert [each.name for each in Result.objects.current()] == ["second"]
    assert Result.objects.all().failing().count() == 1


def test_deleting_the_last_run_brings_back_the_history_before_it(suite, engineer):
    (good, bad, skipped, mistake), _ = play(suite, "pp", "fp", "sp", "pf")
    assert engineer.delete(f"/api/v1/validation/runs/{bad.pk}").status_code == 422
    assert "later runs" in engineer.post(f"{bad.get_absolute_url()}delete/", follow=True).text
    assert engineer.post(f"{mistake.get_absolute_url()}delete/").url == mistake.history_url
    suite.refresh_from_db()
    assert (current().run, current("second").run, suite.last_run) == (bad, skipped, skipped)
    assert play(suite, "fp")[1] == [False]
    assert (current().trail, current().failing_since, current().last_passed) == ("pff", bad, good)


def test_deleting_a_run_does_not_revive_a_deleted_case(suite):
    (old, mistake), _ = play(suite, "pf", "pp")
    delete_case(suite.cases.last())
    delete_run(mistake)
    assert list(Result.objects.current().values_list("run", "name")) == [(old.pk, "first")]


def test_deleting_an_unfinished_run_stops_it(suite, engineer):
    waiting = start_run(suite, None, "simulation")
    [later], _ = play(suite, "pp")
    assert engineer.delete(f"/api/v1/validation/runs/{waiting.pk}").status_code == 204
    assert (Job.objects.get(pk=waiting.job_id).state, current().run) == ("cancelled", later)


def test_one_mail_for_each_change_of_state(suite, device, run, mailoutbox):
    Channel.objects.create(target="team@example.test")
    Channel.objects.create(target="team@example.test", suite=suite)
    for fault in ("", "tail", "tail", ""):
        device.set_fault("first", fault)
        run(case="first")
    assert [mail.subject for mail in mailoutbox] == [
        "[OpAtlas] norms (npu): 1 newly failing",
        "[OpAtlas] norms (npu): 1 fixed",
    ]
    assert "last 24" in mailoutbox[0].body


@pytest.mark.parametrize("status", [500, 302])
def test_a_refused_notice_is_sent_again(device, run, run_jobs, status):
    device.set_fault("first", "tail")
    with webhook() as hook:
        Channel.objects.create(target=hook.url)
        hook.status = status
        run(case="first")
        job = Job.objects.get(kind=notices.NoticeJob.name)
        assert str(status) in job.problems[0].message
        assert "secret" not in f"{job.title} {job.errors} {job.params}"
        hook.status = 200
        for _ in range(2):
            notices.resend_failed_notices()
            run_jobs()
    assert [body["broken"] for body in hook.received] == [["first"], ["first"]]
    assert [body["id"] for body in hook.received] == [str(Run.objects.get().key)] * 2


def announce(suite, marks):
    """Returns the notice's job, not yet run."""
    [run], _ = play(suite, marks)
    notices.announce(run)
    return Job.objects.filter(kind=notices.NoticeJob.name).first()


def test_a_mail_that_is_sent_twice_has_one_message_id(suite, mailoutbox):
    Channel.objects.create(target="team@example.test")
    first, second = announce(suite, "fp"), announce(suite, "ff")
    for job in (first, second, first):
        notices.NoticeJob().run(job, None)
    one, other, repeat = (mail.message()["Message-ID"] for mail in mailoutbox)
    assert one == repeat != other


@pytest.mark.parametrize(
    ("late", "newer", "expected"),
    [
        ("pf", "ff", []),
        ("pp", "fp", ["1 fixed"]),
        ("pf", "pf", ["1 fixed"]),
        ("ss", "ff", []),
        ("ss", "ss", ["nothing was compared"]),
    ],
)
def test_a_late_notice_says_only_what_is_still_true(suite, mailoutbox, late, newer, expected):
    Channel.objects.create(target="team@example.test")
    play(suite, "ff")
    job = announce(suite, late)
    play(suite, newer)
    notices.NoticeJob().run(job, None)
    assert [mail.subject.rpartition(": ")[2] for mail in mailoutbox] == expected


def test_a_command_names_its_build_unless_a_note_was_typed(device, run, mailoutbox):
    Channel.objects.create(target="team@example.test")
    device.set_fault("first", "tail")
    assert run(case="first").note == "build 7"
    assert "build 7" in mailoutbox[0].body
    assert run(case="first", note="typed").note == "typed"


def test_the_api_pages_a_history(suite, viewer):
    runs, _ = play(suite, "pp", "fp", "pp", "ff")
    api = f"/api/v1/validation/suites/{suite.pk}"
    past = viewer.get(f"{api}/history", {"limit": 1, "offset": 1}).json()
    assert [each["name"] for each in past["failing"]] == ["second"]
    assert (past["failing_count"], past["fixed_count"], past["flaky_count"]) == (2, 0, 1)

    def results(**query):
        items = viewer.get(f"{api}/results", query).json()["items"]
        return [(each["run_id"], each["trail"]) for each in items]

    assert results(case="first", status="failed") == [(runs[3].pk, "pfpf"), (runs[1].pk, "pf")]
    assert results(current=True, flaky=True) == [(runs[3].pk, "pfpf")]
    assert len(results(current=True, flaky=False)) == 2
    assert results(chip="ascend950") == []


def test_a_notice_is_given_up_in_the_end(device, run, run_jobs):
    device.set_fault("first", "tail")
    with webhook() as hook:
        Channel.objects.create(target=hook.url)
        hook.status = 500
        run(case="first")
        for _ in range(notices.MAX_ATTEMPTS + 1):
            notices.resend_failed_notices()
            run_jobs()
    assert len(hook.received) == notices.MAX_ATTEMPTS


def test_the_upgrade_separates_standards_and_normalises_keys(suite, viewer):
    migration = import_module("ops_app.validation.migrations.0003_locations_and_tracks")
    (_, bad, loose), _ = play(suite, "pp", "fp", "pp")
    Run.objects.filter(pk=loose.pk).update(standard="cosine")  # as 0.2.0 stored it
    Result.objects.update(op_key="rms-norm")
    migration.restore_superseded_verdicts(apps, None)
    migration.normalise_operator_keys(apps, None)
    failure = Result.objects.current().failing().get()
    assert (failure.run, failure.op_key) == (bad, "rmsnorm")
    Result.objects.filter(pk=failure.pk).update(last_passed=loose)
    assert "another standard" in viewer.get(failure.get_absolute_url()).text
