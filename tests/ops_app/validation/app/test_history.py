import pytest
from django.db import transaction

from dashboard.jobs.models import Job
from dashboard.jobs.schedules import start_now
from ops_app.validation import history
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.models import Channel, Result, Run, SuiteSchedule
from ops_app.validation.suites import delete_case, save_case
from ops_app.validation.tasks import notices
from ops_app.validation.tasks.cases import record
from ops_app.validation.tasks.retention import delete_run
from ops_app.validation.tasks.runs import start_run
from tests.ops_app.validation.bench import webhook

STATUSES = {"p": "passed", "f": "failed", "e": "error", "s": "skipped"}


def begin(suite, marks, chip=""):
    """A run whose cases came out as the marks say."""
    run = start_run(suite, None, "simulation", chip)
    for result, mark in zip(run.results.all(), marks, strict=True):
        record(result, CaseResult(result.name, "rms_norm", STATUSES[mark], "so it was"))
    return run


def play(suite, *runs, chip=""):
    begun = [begin(suite, marks, chip) for marks in runs]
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
    assert "another standard" not in page.text
    Run.objects.filter(pk=runs[1].pk).update(standard="cosine")
    assert "another standard" in viewer.get(current().get_absolute_url()).text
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
    assert Result.objects.current().failing().count() == 1


def test_the_list_of_suites_shows_a_failure_that_the_last_run_lacks(suite, viewer):
    [bad], _ = play(suite, "fp", chip="ascend910b")
    play(suite, "pp", chip="ascend950")
    assert history.failing_by_suite() == {suite.pk: (1, bad.pk)}
    assert f'href="{bad.get_absolute_url()}"' in viewer.get("/validation/suites/").text


def test_scheduled_runs_do_not_pile_up(suite, run_jobs):
    plan = SuiteSchedule.objects.create(
        suite=suite, kind="validation", candidate="simulation", cron="0 2 * * *"
    )
    first = start_now(plan)
    assert start_now(plan) == first
    run_jobs()
    assert start_now(plan) != first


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


def test_deleting_a_run_does_not_revive_a_history_that_had_ended(suite):
    [old], _ = play(suite, "pf")
    second = suite.cases.last()
    delete_case(second)
    save_case(suite, second.case)
    [mistake], _ = play(suite, "pp")
    delete_run(mistake)
    assert list(Result.objects.current().values_list("run", "name")) == [(old.pk, "first")]
    assert play(suite, "pf")[1] == [True]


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


def test_a_mail_that_is_sent_twice_has_one_message_id(device, run, mailoutbox):
    Channel.objects.create(target="team@example.test")
    for fault in ("tail", ""):
        device.set_fault("first", fault)
        run(case="first")
    notices.NoticeJob().run(Job.objects.filter(kind=notices.NoticeJob.name).earliest("pk"), None)
    broken, fixed, repeat = (mail.message()["Message-ID"] for mail in mailoutbox)
    assert broken == repeat != fixed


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
