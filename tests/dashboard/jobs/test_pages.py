from dashboard.files.problems import Problem
from dashboard.jobs import lifecycle, recovery
from dashboard.jobs.models import Job, Process
from tests.support.probe.tasks import ProbeJob


def test_a_failed_job_shows_why(viewer, run_jobs):
    job = lifecycle.enqueue(ProbeJob, "probe", {"refuse": "<b>no good</b>"})
    run_jobs()
    assert "probe.txt:3</code> &lt;b&gt;no good" in viewer.get(job.get_absolute_url()).text
    assert viewer.get(f"/api/v1/jobs/{job.pk}").json()["problems"][0]["line"] == 3


def test_progress_polls_until_the_job_ends(viewer, run_jobs):
    job = lifecycle.enqueue(ProbeJob, "probe")
    assert "No live worker takes" in viewer.get(f"/jobs/{job.pk}/progress/").text
    run_jobs()
    assert viewer.get(f"/jobs/{job.pk}/progress/")["HX-Refresh"] == "true"


def test_cancel_and_retry(engineer):
    job = lifecycle.enqueue(ProbeJob, "probe")
    engineer.post(f"/jobs/{job.pk}/cancel/")
    assert Job.objects.get().state == "cancelled"
    assert engineer.post(f"/api/v1/jobs/{job.pk}/retry").json()["state"] == "queued"


def test_the_list_cancels_and_retries_and_keeps_its_filters(engineer, viewer):
    job = lifecycle.enqueue(ProbeJob, "probe")
    assert "/cancel/" not in viewer.get("/jobs/").text
    page = engineer.get("/jobs/").text
    assert f'action="/jobs/{job.pk}/cancel/"' in page
    assert f'hx-select-oob="#job-{job.pk}"' in page

    assert engineer.post(f"/jobs/{job.pk}/cancel/", {"list": "q=pro"}).url == "/jobs/?q=pro"
    page = engineer.get("/jobs/").text
    assert f'action="/jobs/{job.pk}/retry/"' in page
    assert "every 2s" not in page


def test_the_api_has_parts_and_who_ran_what(viewer, run_jobs):
    job = lifecycle.enqueue(ProbeJob, "probe", {"parts": [{}, {"refuse": "no"}]}, user=viewer.user)
    run_jobs()
    assert viewer.get(f"/api/v1/jobs/{job.pk}").json()["created_by"] == "viewer"
    parts = viewer.get(f"/api/v1/jobs/{job.pk}/parts", {"state": "succeeded"}).json()["items"]
    assert [(p["parent_id"], p["created_by"], p["fraction"]) for p in parts] == [(job.pk, None, 1)]


def test_queues_count_their_jobs_and_workers(viewer):
    recovery.check_in("worker", Process.Kind.WORKER, ["short"], 1)
    for queue in ("short", "short", "short", "device"):
        lifecycle.enqueue(ProbeJob, "probe", queue=queue)
    lifecycle.claim(Job.objects.last().pk, "worker")
    queues = viewer.get("/api/v1/queues").json()["items"]
    assert [(q["name"], q["workers"], q["running"], q["waiting"]) for q in queues] == [
        ("short", 1, 1, 2),
        ("long", 0, 0, 0),
        ("device", 0, 0, 1),
    ]


def test_the_list_filters_and_exports_formulas_as_text(viewer):
    lifecycle.enqueue(ProbeJob, "=SUM(A1)")
    lifecycle.enqueue(ProbeJob, "other")
    lines = viewer.get("/jobs/", {"q": "sum", "export": "csv"}).text.splitlines()
    assert [line.split(",")[1] for line in lines] == ["Job", "'=SUM(A1)"]
    assert viewer.get("/api/v1/jobs", {"q": "sum"}).json()["count"] == 1


def test_pages_healthz_and_metrics_tell_when_no_worker_is_alive(viewer):
    lifecycle.enqueue(ProbeJob, "probe")
    assert "No worker is alive" in viewer.get("/").text
    assert viewer.get("/healthz").status_code == 503
    assert 'opatlas_workers{queue="short"} 0.0' in viewer.get("/metrics").text

    recovery.check_in("worker", Process.Kind.WORKER, ["short", "long"], 1)
    recovery.check_in("beat", Process.Kind.BEAT, [], 0)
    assert "No worker is alive" not in viewer.get("/").text
    assert viewer.get("/healthz").status_code == 200
    assert 'opatlas_jobs{kind="probe",state="queued"} 1.0' in viewer.get("/metrics").text


def test_a_cause_that_no_database_can_hold_is_still_shown(viewer):
    job = lifecycle.claim(lifecycle.enqueue(ProbeJob, "probe").pk, "worker")
    lifecycle.fail(job, [Problem("a\0b", "\udcff.txt")])
    assert r"\udcff.txt</code> a\0b" in viewer.get(job.get_absolute_url()).text
