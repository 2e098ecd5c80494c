import io
import zipfile
from datetime import timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job
from dashboard.storage import stored_names
from ops_app.validation import charts
from ops_app.validation.models import Result, Run, Suite
from ops_app.validation.tasks import cases, retention
from ops_app.validation.tasks.data import DataJob
from ops_app.validation.tasks.runs import start_run
from tests.ops_app.validation.bench import as_device_outputs
from tests.support.jobs import run_job


@pytest.fixture
def data(engineer, suite, run_jobs):
    page = engineer.post(reverse("validation:prepare-data", args=[suite.pk])).url
    run_jobs()
    assert "2 cases" in engineer.get(page).text
    return engineer.get(f"{page}data.zip").getvalue()


@pytest.fixture
def upload(engineer, suite, run_jobs):
    def post(contents, **fields):
        uploads = [SimpleUploadedFile(*each) for each in contents.items()]
        fields |= {"candidate": "dumps", "uploads": uploads}
        assert (
            engineer.post(reverse("validation:start", args=[suite.pk]), fields).status_code == 302
        )
        run_jobs()
        return Run.objects.first()

    return post


def only(archive, case):
    with zipfile.ZipFile(io.BytesIO(as_device_outputs(archive))) as source:
        paths = [name for name in source.namelist() if f"/{case}/output" in name]
        return {path.rpartition("/")[2]: source.read(path) for path in paths}


def zipped(folder, contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            archive.writestr(f"{folder}/{name}", content)
    return {"dumps.zip": packed.getvalue()}


def statuses(run):
    return {result.name: result.status for result in run.results.all()}


def test_a_simulation_passes_and_says_what_it_is(run, viewer):
    done = run("simulation")
    assert (done.status, done.counts) == ("passed", {"passed": 2})
    for page in (done, done.results.first()):
        assert "no device was run" in viewer.get(page.get_absolute_url()).text


def test_one_wrong_element_fails_there(data, upload, viewer):
    run = upload({"dumps.zip": as_device_outputs(data, "second", 2 * 64 + 5)})
    assert statuses(run) == {"first": "passed", "second": "failed"}
    failed = run.results.get(name="second")
    for page in (run, failed):
        assert "Only element [2, 5] is wrong" in viewer.get(page.get_absolute_url()).text
    kept = viewer.get(f"{failed.get_absolute_url()}tensors.zip").getvalue()
    assert "second/output_0_float32__shape_4x64.bin" in zipfile.ZipFile(io.BytesIO(kept)).namelist()
    assert list(stored_names(run.folder)) == [failed.tensors]
    report = ElementTree.fromstring(viewer.get(f"{run.get_absolute_url()}junit.xml").content)
    assert (report.get("tests"), report.get("failures")) == ("2", "1")


def test_a_case_that_the_upload_lacks_is_an_error_unless_left_out(data, upload):
    archive = zipped("first", only(data, "first"))
    assert statuses(upload(archive)) == {"first": "passed", "second": "error"}
    assert statuses(upload(archive, only_uploaded="on")) == {"first": "passed"}


def test_a_case_that_the_upload_lacks_keeps_its_history(data, upload):
    upload({"dumps.zip": as_device_outputs(data)})
    partial = upload(zipped("second", dict.fromkeys(only(data, "second"), b"\1" * 1024)))
    assert partial.counts == {"error": 2, "broken": 1}
    assert Result.objects.current().get(name="first").status == "passed"


def test_wrong_values_are_listed_before_errors(data, upload):
    zeros = {name: bytes(len(content)) for name, content in only(data, "second").items()}
    results = upload(zipped("second", zeros)).results.all().failures_first()
    assert [each.status for each in results] == ["failed", "error"]
    assert "seed's inputs" in str(results[0].outcome.hint)


def test_loose_files_need_their_case(data, upload, engineer, suite):
    assert statuses(upload(only(data, "second"), case="second")) == {"second": "passed"}
    fields = {"candidate": "dumps", "uploads": SimpleUploadedFile("output_0_float32.bin", b"1")}
    refused = engineer.post(reverse("validation:start", args=[suite.pk]), fields)
    assert "Name the case" in refused.text
    assert Run.objects.count() == 1


@pytest.mark.parametrize(
    ("archive", "folder"),
    [("second.zip", "."), ("x.zip", "second/output"), ("first.zip", "second")],
)
def test_the_nearest_name_of_a_case_counts(data, upload, archive, folder):
    content = zipped(folder, only(data, "second"))["dumps.zip"]
    assert statuses(upload({archive: content}, only_uploaded="on")) == {"second": "passed"}


def test_outputs_of_another_case_are_not_taken_for_the_chosen_one(data, upload, viewer):
    lost = upload(zipped("second", only(data, "second")), case="first")
    assert "such as first/" in lost.job.problems[0].message
    assert "No verdict" in viewer.get(lost.results.get().get_absolute_url()).text
    assert statuses(upload(zipped("out", only(data, "first")), case="first")) == {"first": "passed"}


def test_two_sets_of_outputs_for_a_case_are_refused(data, upload):
    folders = {"a.zip": "monday/first", "b.zip": "tuesday/first"}
    archives = {k: zipped(each, only(data, "first"))["dumps.zip"] for k, each in folders.items()}
    assert "2 files named output_0" in upload(archives).job.problems[0].message


def test_an_output_of_zeros_is_not_taken_for_an_archive(data, upload):
    zeros = {name: bytes(len(content)) for name, content in only(data, "first").items()}
    assert statuses(upload(zeros, case="first")) == {"first": "failed"}


def test_a_pickle_is_an_error(data, upload):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object))
    run = upload({"output_0_float32.npy": pickled.getvalue()}, case="first")
    assert "never loaded" in str(run.results.get().outcome.message)


def test_a_run_that_compares_nothing_is_not_green(suite, run):
    for row in suite.cases.all():
        row.cells["soc_series"] = "ascend950"
        row.save()
    assert run("simulation", chip="ascend910b").status == "skipped"


@pytest.mark.parametrize(
    ("fault", "message"), [("crash", "the device fell over"), ("silent", "is missing")]
)
def test_a_command_that_fails_costs_one_case(device, run, viewer, fault, message):
    device.set_fault("first", fault)
    done = run()
    assert statuses(done) == {"first": "error", "second": "passed"}
    assert message in viewer.get(done.results.first().get_absolute_url()).text


def test_a_case_that_kills_its_worker_costs_one_case(suite, run_jobs):
    run = start_run(suite, None, "simulation")
    run_job(run.job_id, "test")
    part = run.job.parts.get(title="first")
    for _ in range(lifecycle.MAX_LOSSES):
        lifecycle.requeue(lifecycle.claim(part.pk, "doomed"), "its worker died")
    run_jobs()
    assert statuses(run) == {"first": "error", "second": "passed"}
    assert Job.objects.get(pk=run.job_id).succeeded


def test_a_command_is_bound_to_its_queue(suite, device, opatlas):
    opatlas("candidates", "add", "npu", "--queue", "bench7", "--", *device.command)
    run = start_run(suite, None, "npu")
    run_job(run.job_id, "test")
    assert [part.queue for part in run.job.parts.all()] == ["bench7", "bench7"]


def test_old_tensors_expire_and_verdicts_stay(device, run, data, viewer):
    device.set_fault("first", "tail")
    old, new = run(), run()
    long_ago = old.created_at - retention.KEEP_TENSORS - timedelta(hours=1)
    Run.objects.filter(pk=old.pk).update(created_at=long_ago)
    Job.objects.filter(kind=DataJob.name).update(ended_at=long_ago)
    retention.expire_tensors()
    assert list(stored_names("validation")) == [new.results.first().tensors]
    page = old.results.first().get_absolute_url()
    assert "last 24" in viewer.get(page).text
    assert viewer.get(f"{page}tensors.zip").status_code == 404


def test_deleting_a_suite_takes_its_files_and_stops_its_jobs(
    device, run, suite, engineer, django_capture_on_commit_callbacks
):
    device.set_fault("first", "tail")
    run()
    waiting = start_run(suite, None, "npu")
    with django_capture_on_commit_callbacks(execute=True):
        engineer.post(reverse("validation:delete-suite", args=[suite.pk]))
    assert not Suite.objects.exists()
    assert not list(stored_names("validation"))
    assert Job.objects.get(pk=waiting.job_id).state == "cancelled"


def test_a_list_shows_an_error_without_its_log(device, run, viewer):
    device.set_fault("first", "crash")
    done = run(case="first")
    [result] = viewer.get(f"/api/v1/validation/runs/{done.pk}/cases").json()["items"]
    assert result["findings"] == ["command npu was killed by signal 6 (Aborted)"]
    assert "fell over" not in viewer.get(done.get_absolute_url()).text


def test_a_result_whose_texts_are_not_phrases_still_opens(run, viewer):
    done = run("simulation", case="first")
    detail = {"name": "first", "op": "a", "status": "error", "message": "lost {", "reference": "it"}
    done.results.update(status="error", detail=detail)
    assert "lost {" in viewer.get(done.results.get().get_absolute_url()).text
    assert 'message="lost {"' in viewer.get(f"{done.get_absolute_url()}junit.xml").text


def test_a_large_run_plots_its_failures_and_greatest_errors(suite, run, viewer, monkeypatch):
    monkeypatch.setattr(charts, "MAX_POINTS", 1)
    done = run("simulation")

    def plotted():
        [trace] = viewer.get(done.get_absolute_url()).context["chart"].data
        return trace["text"]

    done.results.filter(name="second").update(max_error=0.5)
    assert plotted() == ["second: 0.5"]
    done.results.filter(name="first").update(status="failed", max_error=0.25)
    assert plotted() == ["first: 0.25"]


def test_a_large_failed_case_keeps_no_tensors(device, run, monkeypatch):
    monkeypatch.setattr(cases, "MAX_KEPT_BYTES", 100)
    device.set_fault("first", "tail")
    result = run().results.first()
    assert (result.status, result.tensors) == ("failed", "")


def test_every_export_of_a_simulation_says_what_it_is(suite, run, viewer):
    done = run("simulation")
    lists = done.get_absolute_url(), suite.get_absolute_url(), done.history_url
    for page in (*lists, "/validation/runs/", "/validation/suites/"):
        rows = viewer.get(page, {"export": "csv"}).text.splitlines()[1:]
        assert {"Simulation" in row.split(",") for row in rows} == {True}, page
    results = viewer.get(f"/api/v1/validation/suites/{suite.pk}/results").json()["items"]
    assert [each["is_simulation"] for each in results] == [True, True]


@pytest.mark.parametrize("case", ["second", ""])
def test_run_again_runs_the_same_cases(run, engineer, case):
    page = engineer.get(run("simulation", case=case).get_absolute_url()).text
    assert f'<input type="hidden" name="case" value="{case}">' in page


def test_a_run_that_has_ended_is_not_pending(suite, viewer):
    cancelled, waiting = (start_run(suite, None, "simulation") for _ in range(2))
    lifecycle.cancel(cancelled.job)

    def pending(path):
        return viewer.get(f"/api/v1/validation/{path}?status=pending").json()["items"]

    assert [(each["id"], each["is_running"]) for each in pending("runs")] == [(waiting.pk, True)]
    assert [len(pending(f"runs/{each.pk}/cases")) for each in (cancelled, waiting)] == [0, 2]
    assert "pending" not in viewer.get(cancelled.get_absolute_url(), {"export": "csv"}).text


@pytest.mark.parametrize(("wrong", "status"), [("both", "passed"), ("golden", "failed")])
def test_uploaded_goldens_come_before_the_kernel(data, upload, wrong, status):
    files = only(data, "first")
    name = next(name for name in files if name.startswith("output_0"))
    ones = np.ones(4 * 64, np.float32).tobytes()
    files |= {"golden_0_float32.bin": ones} | ({name: ones} if wrong == "both" else {})
    outcome = upload(files, case="first").results.get().outcome
    assert [each.status for each in outcome.outputs] == [status, "passed"]
    assert str(outcome.reference) == "golden files"
