import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from dashboard.jobs.models import Schedule
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.models import Channel, Run, Suite, SuiteSchedule
from ops_app.validation.suites import save_suite
from tests.ops_app.validation.bench import case_file

MARKUP = "<script>alert(1)</script>"


def url(name, *args):
    return reverse(f"validation:{name}", args=args)


def pages_of(suite, run):
    return [
        *map(url, ("suites", "runs", "schedules", "setup", "add-suite")),
        *(url(name, suite.pk) for name in ("suite", "history", "edit-suite", "start")),
        url("add-case", suite.pk),
        url("add-schedule", suite.pk),
        suite.cases.first().get_absolute_url(),
        run.get_absolute_url(),
        run.results.first().get_absolute_url(),
        "/",
        "/search/?q=script",
    ]


def test_markup_in_names_stays_text(admin, run):
    suite = save_suite(Suite(), MARKUP, read_cases(case_file(MARKUP, "=1+1"), ""), None)
    done = run("simulation", suite, note=MARKUP)
    admin.post(url("add-schedule", suite.pk), SCHEDULE)
    for page in pages_of(suite, done):
        response = admin.get(page)
        assert response.status_code == 200, page
        assert MARKUP not in response.text, page
    for page in (suite, done):
        assert "'=1+1," in admin.get(page.get_absolute_url(), {"export": "csv"}).text


def test_queries_do_not_grow_with_cases_or_runs(admin, suite, run):
    def count_queries():
        done = run("simulation")
        admin.post(url("add-schedule", suite.pk), SCHEDULE)
        with CaptureQueriesContext(connection) as queries:
            for page in pages_of(suite, done):
                admin.get(page)
        return len(queries)

    few = count_queries()
    save_suite(suite, "norms", read_cases(case_file(*"abcdefgh"), ""), None)
    assert count_queries() == few


def test_writing_a_suite_names_the_faulty_line(engineer):
    example = engineer.get(url("add-suite")).context["form"].initial["cases"]
    faulty = engineer.post(url("add-suite"), {"name": "mine", "cases": example + "b,,(1,)"})
    assert "Line 3: op_name: is empty" in faulty.text
    engineer.post(url("add-suite"), {"name": "mine", "cases": example})
    assert Suite.objects.get().case_count == 1


def test_an_edit_of_an_older_revision_is_refused(engineer, suite):
    edit = {"name": "renamed", "cases": case_file("only"), "revision": suite.revision}
    for _click in range(2):
        assert engineer.post(url("edit-suite", suite.pk), edit).status_code == 302
    stale = edit | {"cases": case_file("other")}
    assert "has changed since" in engineer.post(url("edit-suite", suite.pk), stale).text


def test_saving_a_new_suite_twice_makes_one(engineer):
    for _click in range(2):
        engineer.post(url("add-suite"), {"name": "mine", "cases": case_file("a")})
    assert Suite.objects.count() == 1


def opened(client, row):
    """What the case's form would post."""
    form = client.get(row.get_absolute_url()).context["form"]
    return {field.name: field.value() or "" for field in form}


def test_a_case_form_does_not_undo_a_colleagues_edit(engineer, admin, suite):
    row = suite.cases.first()
    mine, theirs = opened(engineer, row) | {"remark": "my words"}, opened(admin, row) | {"seed": 7}
    for _click in range(2):
        assert admin.post(row.get_absolute_url(), theirs).status_code == 302
    refused = engineer.post(row.get_absolute_url(), mine).text
    assert "Someone has changed this" in refused
    assert "my words" in refused
    assert suite.cases.first().case.seed == 7


def test_a_case_form_outlives_a_renaming_of_its_suite(engineer, suite):
    row = suite.cases.first()
    mine = opened(engineer, row) | {"seed": 7}
    whole = engineer.get(url("edit-suite", suite.pk)).context["form"].initial
    engineer.post(url("edit-suite", suite.pk), whole | {"name": "renamed"})
    assert engineer.post(row.get_absolute_url(), mine).status_code == 302
    assert (Suite.objects.get().name, suite.cases.first().case.seed) == ("renamed", 7)


def test_the_form_of_a_deleted_case_keeps_its_text(engineer, suite):
    row = suite.cases.first()
    mine = opened(engineer, row) | {"remark": "my words"}
    engineer.post(url("delete-case", suite.pk, row.pk))
    page = engineer.post(row.get_absolute_url(), mine).text
    assert "my words" in page
    assert f'action="{url("add-case", suite.pk)}"' in page
    engineer.post(url("add-case", suite.pk), mine)
    assert suite.cases.get(name="first").case.remark == "my words"


@pytest.mark.parametrize(("dtype", "count"), [("torch.float16", 1), ("BF16", 1), ("float1", 2)])
def test_cases_are_filtered_by_any_spelling_of_a_dtype(viewer, dtype, count):
    text = case_file("a").replace("float32", "torch.float16")
    text += case_file("b").replace("float32", "bfloat16").partition("\n")[2]
    suite = save_suite(Suite(), "halves", read_cases(text, ""), None)
    assert (
        len(viewer.get(suite.get_absolute_url(), {"dtype": dtype}).context["table"].rows) == count
    )


def test_editing_a_case_changes_no_result(engineer, suite, run):
    done, row = run("simulation"), suite.cases.first()
    shapes = {"input_shapes": "((2, 8), (8,))", "output_shapes": "((2, 8), (2, 1))"}
    engineer.post(row.get_absolute_url(), row.cells | shapes)
    edited = suite.cases.first().case.inputs[0]
    assert (edited.shape, edited.ori_shape) == ((2, 8), None)
    assert done.results.first().case.inputs[0].shape == (4, 64)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"input_dtypes": "('float17',)"}, "is not a known dtype"),
        ({"testcase_name": "second"}, "already has a case second"),
    ],
)
def test_a_faulty_case_is_explained(engineer, suite, cells, message):
    row = suite.cases.first()
    assert message in engineer.post(row.get_absolute_url(), row.cells | cells).text


def test_an_operator_with_no_reference_cannot_be_simulated(engineer):
    suite = save_suite(Suite(), "odd", read_cases(case_file("a", op="odd"), ""), None)
    assert "There is no reference" in engineer.get(suite.get_absolute_url()).text
    assert (
        "needs a kernel" in engineer.post(url("start", suite.pk), {"candidate": "simulation"}).text
    )


SCHEDULE = {"candidate": "simulation", "cron": "30 2 * * *", "time_zone": "Asia/Shanghai"}


def test_a_schedule_is_made_paused_resumed_and_run(engineer, suite):
    assert engineer.get(url("upcoming"), SCHEDULE).text.count("02:30 CST") >= 5
    assert "no cron expression" in engineer.get(url("upcoming"), {"cron": "often"}).text
    engineer.post(url("add-schedule", suite.pk), SCHEDULE)
    schedule = SuiteSchedule.objects.get()
    assert (schedule.next_run_at.hour, schedule.next_run_at.minute) == (18, 30)
    engineer.post(url("pause-schedule", schedule.pk))
    assert SuiteSchedule.objects.get().next_run_at is None
    engineer.post(url("pause-schedule", schedule.pk), {"resume": ""})
    assert SuiteSchedule.objects.get().next_run_at == schedule.next_run_at
    assert engineer.post(url("run-schedule", schedule.pk)).url == Run.objects.get().job.url


def test_a_schedule_goes_with_its_suite(engineer, suite):
    engineer.post(url("add-schedule", suite.pk), SCHEDULE)
    assert Schedule.objects.count() == 1
    engineer.post(url("delete-suite", suite.pk))
    assert not Schedule.objects.exists()


def test_only_an_admin_sets_or_sees_a_channel(admin, engineer):
    channel = {"target": "https://chat.example.test/hook/secret"}
    assert engineer.post(url("setup"), channel).status_code == 403
    assert "valid URL" in admin.post(url("setup"), {"target": "ftp://chat.example.test"}).text
    assert "not sent" in admin.post(url("setup"), {"target": "https://a:b@example.test"}).text
    admin.post(url("setup"), channel)
    assert "chat.example.test" not in engineer.get(url("setup")).text
    assert engineer.post(url("delete-channel", Channel.objects.get().pk)).status_code == 403
    assert engineer.get("/api/v1/validation/channels").status_code == 403


def test_a_run_counts_the_failures_that_it_does_not_list_on_top(viewer, device, run):
    suite = save_suite(Suite(), "five", read_cases(case_file(*"abcde"), ""), None)
    for name in "abcde":
        device.set_fault(name, "silent")
    assert "2 more cases fail." in viewer.get(run(of=suite).get_absolute_url()).text
