import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from dashboard.jobs import lifecycle
from dashboard.jobs.models import LONG, SHORT, Job
from tests.support.jobs import run_job
from tests.tiling_app.stored import asking, figures, store, swept
from tiling_app.engine.studies import splitting
from tiling_app.engine.studies.splitting import PART_SECONDS
from tiling_app.models import Selection, Sweep, SweepPart
from tiling_app.studies import swept_of


@pytest.fixture
def form(db):
    return reverse("tiling:new-sweep", args=[store().cost_model_id])


@pytest.fixture
def finished(engineer, form, run_jobs):
    url = engineer.post(form, asking(rows="1..40")).url
    run_jobs()
    return url


@pytest.fixture
def slow_shapes(monkeypatch):
    monkeypatch.setattr(splitting, "seconds_per_shape", lambda *asked: PART_SECONDS / 4)


def answers(sweep):
    return [(point.shape, point.tiling, point.cost) for point in sweep.points]


def test_parts_on_the_long_queue_make_up_the_whole_in_any_order(engineer, form, slow_shapes):
    engineer.post(form, asking(rows="1..40"))
    job = Job.objects.get()
    run_job(job.pk, "test")
    parts = list(job.parts.order_by("-pk"))
    assert [part.queue for part in parts] == [LONG] * 10
    for part in parts * 2:
        run_job(part.pk, "test")
    assert answers(swept_of(Sweep.objects.get())) == answers(swept(rows="1..40", columns="64"))


def test_a_quick_sweep_does_not_wait_in_the_long_queue(engineer, form, monkeypatch):
    monkeypatch.setattr(splitting, "seconds_per_shape", lambda *asked: PART_SECONDS / 100)
    engineer.post(form, asking(rows="1..40"))
    job = Job.objects.get()
    run_job(job.pk, "test")
    assert [part.queue for part in job.parts.all()] == [SHORT]


def test_a_cancelled_sweep_has_no_export_until_it_is_retried(engineer, form, run_jobs, slow_shapes):
    url = engineer.post(form, asking(rows="1..40")).url
    job = Job.objects.get()
    run_job(job.pk, "test")
    run_job(job.parts.first().pk, "test")
    lifecycle.cancel(job)
    assert "Retry" in engineer.get(url).text
    assert engineer.get(url, {"export": "h"}).status_code == 422
    lifecycle.retry(job)
    run_jobs()
    assert len(engineer.get(url, {"export": "json"}).json()["points"]) == 40


def test_the_page_shows_curves_and_changes(viewer, finished, django_assert_max_num_queries):
    with django_assert_max_num_queries(9):
        page = viewer.get(finished)
    cost, sizes = figures(page)
    assert cost["data"][0]["x"] == list(range(1, 41))
    assert [trace["name"] for trace in sizes["data"]] == ["tile_r", "tile_c"]
    assert ">1–4</a></th>" in page.text
    assert "rows=1..40" in viewer.get("/tiling/sweeps/").text


def test_exports_say_what_they_came_from(viewer, finished):
    header = viewer.get(finished, {"export": "h"})
    assert "copy_tiling.h" in header["Content-Disposition"]
    assert '// limits: {"UB": 1024}' in header.text
    assert Sweep.objects.get().version.digest in header.text
    assert viewer.get(finished, {"export": "exe"}).status_code == 422


def test_a_few_tilings_are_chosen_and_exported(engineer, finished, run_jobs):
    url = engineer.post(f"{finished}select/", {"most": 3}).url
    assert "<progress" in engineer.get(url).text
    run_jobs()
    assert "The best 2 tilings" in engineer.get(url, {"k": 2}).text
    exported = engineer.get(url, {"k": 2, "export": "json"}).json()
    assert len({json.dumps(point["tiling"]) for point in exported["points"]}) == 2
    assert exported["worst_loss"] == max(point["loss"] for point in exported["points"])
    assert engineer.get(url, {"k": 9}).status_code == 422


def test_the_form_repeats_an_earlier_sweep(engineer, form, finished):
    page = engineer.get(form, {"like": Sweep.objects.get().job_id})
    assert page.context["form"]["shape.rows"].value() == "1..40"


def test_shapes_come_from_a_csv(engineer, form, run_jobs):
    sheet = SimpleUploadedFile("mine.csv", "Rows\r\n4\r\n900\r\n".encode("utf-8-sig"))
    engineer.post(form, asking(rows="", sheet=sheet))
    run_jobs()
    assert [point.shape for point in swept_of(Sweep.objects.get()).points] == [(4, 64), (900, 64)]


def test_a_sweep_where_nothing_fits_says_why(engineer, form, run_jobs):
    url = engineer.post(form, asking(rows="1..8", ub=8)).url
    run_jobs()
    page = engineer.get(url)
    assert "UB needs at least 64" in page.text
    assert "C++ header" not in page.text


def test_bad_input_starts_no_job(engineer, form):
    assert "rows: the range 9..1 runs backwards" in engineer.post(form, asking(rows="9..1")).text
    assert not Job.objects.exists()


def test_a_row_leads_to_the_solve_form_with_its_shape(engineer, finished):
    link = re.search(r'href="([^"]*)">5–8<', engineer.get(finished).text)[1]
    form = engineer.get(unescape(link)).context["form"]
    assert [form[name].value() for name in asking()] == ["Ascend910B2", "1024", "8", "64"]


def test_many_curves_become_a_cloud_of_few_points(engineer, form, run_jobs):
    url = engineer.post(form, asking(rows="1..16", columns="1..200")).url
    run_jobs()
    (cloud,) = figures(engineer.get(url))[0]["data"]
    assert (cloud["mode"], len(cloud["x"])) == ("markers", 1601)


def test_a_cause_that_was_stored_as_text_is_shown(engineer, finished):
    SweepPart.objects.update(points='[[[1, 64], "infeasible", [], null, null, "", "UB is full"]]')
    assert "UB is full" in engineer.get(finished).text


def test_deleting_a_selection_keeps_its_sweep(engineer, finished):
    url = engineer.post(f"{finished}select/", {"most": 3}).url
    assert engineer.post(f"{url}delete/").url == finished
    assert not Selection.objects.exists()
    assert Job.objects.listed().get() == Sweep.objects.get().job


def test_deleting_a_sweep_takes_its_selections_and_jobs(engineer, finished):
    engineer.post(f"{finished}select/", {"most": 3})
    assert engineer.post(f"{finished}delete/").url == "/tiling/sweeps/"
    assert not any(kind.objects.exists() for kind in (Sweep, SweepPart, Selection, Job))
