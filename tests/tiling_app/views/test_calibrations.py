import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.tiling_app.stored import COPY, erratic_timings, figures, store, timings
from tiling_app.models import Calibration, ModelVersion


@pytest.fixture
def form(db):
    return reverse("tiling:new-calibration", args=[store().cost_model_id])


def upload(client, form, text):
    return client.post(form, {"sheet": SimpleUploadedFile("times.csv", text.encode()), "seed": 0})


def test_a_fit_is_shown_and_becomes_one_version_when_saved(engineer, form, run_jobs):
    url = upload(engineer, form, timings(setup=700)).url
    assert engineer.post(f"{url}save/").status_code == 422
    run_jobs()
    _, fitted, held_back = figures(engineer.get(url))[0]["data"]
    assert (len(fitted["x"]), len(held_back["x"])) == (27, 9)
    assert held_back["y"] == pytest.approx(held_back["x"], rel=1e-3)
    assert ModelVersion.objects.count() == 1

    assert engineer.post(f"{url}save/").url == engineer.post(f"{url}save/").url
    assert [version.note for version in ModelVersion.objects.all()] == [
        "v1 calibrated on times.csv",
        "",
    ]
    assert "Saved as v2" in engineer.get(url).text
    listed = engineer.get("/tiling/calibrations/", {"export": "csv"}).text
    assert listed.splitlines()[1].startswith("times.csv,Copy v1,2,")


def test_a_useless_fit_cannot_be_saved(engineer, form, run_jobs):
    url = upload(engineer, form, erratic_timings()).url
    run_jobs()
    assert "Save as a new version" not in engineer.get(url).text
    assert engineer.post(f"{url}save/").status_code == 422


def test_saving_a_fit_of_an_old_version_needs_consent(engineer, form, run_jobs):
    url = upload(engineer, form, timings(setup=700)).url
    run_jobs()
    store(COPY.replace("UB: 2", "UB: 4"))
    assert engineer.post(f"{url}save/").status_code == 422
    assert "+  UB: 4" in engineer.get(url).text
    assert engineer.post(f"{url}save/", {"latest": 2}).url.endswith("?version=3")


def test_a_bad_sheet_is_refused_by_line(engineer, form):
    assert "times.csv:38: tile_r must be" in upload(engineer, form, timings() + "\n8,8,x,8,1").text
    assert not Calibration.objects.exists()


def test_the_empty_sheet_has_the_model_s_columns(viewer, form):
    assert viewer.get(form, {"export": "csv"}).text == "\ufeffrows,columns,tile_r,tile_c,time\r\n"
