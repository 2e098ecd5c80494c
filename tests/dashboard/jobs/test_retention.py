from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.urls import reverse

from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job
from dashboard.jobs.retention import KEEP_JOBS, prune_jobs
from dashboard.storage import stored_names
from tests.support.probe.tasks import ProbeJob
from tests.tiling_app.stored import COPY
from tiling_app.models import CostModel, Solve


def titles():
    return sorted(Job.objects.filter(kind="probe").values_list("title", flat=True))


@pytest.fixture
def ended(run_jobs):
    jobs = {title: lifecycle.enqueue(ProbeJob, title) for title in ("one", "two", "other")}
    run_jobs()
    return jobs


@pytest.fixture
def solve(ended, imported, tmp_path):
    (tmp_path / "copy.yaml").write_text(COPY)
    imported(tmp_path / "copy.yaml")
    version = CostModel.objects.get().versions.get()
    return Solve.objects.create(
        version=version, job=ended["one"], limits={}, shape={}, time_limit=1
    )


def test_the_list_offers_what_it_shows_and_deletes_what_is_ticked(engineer, ended):
    assert "q=one&amp;delete=" in engineer.get("/jobs/?q=one").text
    page = engineer.get("/jobs/?q=one&delete=").text
    assert [f'name="row" value="{job.pk}"' in page for job in ended.values()] == [
        True,
        False,
        False,
    ]
    ticked = {"row": [ended["one"].pk, ended["two"].pk]}
    assert "Deleted 2 of 2." in engineer.post("/jobs/?delete=", ticked, follow=True).text
    assert "Deleted 0 of 2." in engineer.post("/jobs/?delete=", ticked, follow=True).text
    assert titles() == ["other"]


def test_a_viewer_cannot_delete(viewer, ended):
    assert "Delete several" not in viewer.get("/jobs/").text
    assert viewer.get("/jobs/?delete=").status_code == 403
    assert viewer.post("/jobs/?delete=", {"row": ended["one"].pk}).status_code == 403


def test_an_unfinished_job_and_a_results_job_stay_with_the_reason(engineer, solve):
    lifecycle.enqueue(ProbeJob, "waiting")
    ticked = {"row": list(Job.objects.values_list("pk", flat=True))}
    page = engineer.post("/jobs/?delete=", ticked, follow=True).text
    assert "one: it belongs to a result" in page
    assert "waiting: only a whole job that has ended" in page
    assert titles() == ["one", "waiting"]


def test_results_are_deleted_from_their_own_list(engineer, solve):
    engineer.post(reverse("tiling:solves") + "?delete=", {"row": solve.pk})
    assert (Solve.objects.count(), titles()) == (0, ["other", "two"])


def test_a_failed_imports_upload_goes_with_it(
    engineer, run_jobs, django_capture_on_commit_callbacks
):
    job = engineer.post("/api/v1/imports", {"uploads": SimpleUploadedFile("a", b"?")}).json()
    run_jobs()
    assert len(list(stored_names("uploads"))) == 1
    with django_capture_on_commit_callbacks(execute=True):
        assert engineer.delete(f"/api/v1/jobs/{job['id']}").status_code == 204
    assert list(stored_names("uploads")) == []


def test_old_jobs_are_pruned_but_for_those_of_results(solve):
    age = KEEP_JOBS + timedelta(seconds=1)
    Job.objects.exclude(title="other").update(ended_at=F("ended_at") - age)
    prune_jobs()
    assert titles() == ["one", "other"]
