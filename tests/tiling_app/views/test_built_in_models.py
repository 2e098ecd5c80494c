import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.tiling_app.profiles import STEP, table
from tiling_app import library
from tiling_app.engine.library import LIBRARY
from tiling_app.models import Calibration, CostModel, ModelVersion, Solve, Sweep
from traces_app.models import StoredTrace

SHAPE = {"chip": "910B3", "shape.rows": 4096, "shape.columns": 1024, "shape.bytes": 4}


@pytest.mark.parametrize("tab", ["", "sweep/", "calibrate/", "source/", "edit/"])
def test_reading_one_stores_nothing(engineer, tab):
    assert "rms_norm" in engineer.get(f"/tiling/models/rms_norm/{tab}").text
    assert not CostModel.objects.exists()


def test_an_unknown_name_or_version_is_not_found(viewer):
    assert viewer.get("/tiling/models/conv/").status_code == 404
    assert viewer.get("/tiling/models/matmul/?version=2").status_code == 404


def test_solves_share_one_version_and_answer_in_microseconds(engineer, run_jobs):
    for _ in range(2):
        url = engineer.post("/tiling/models/rms_norm/", SHAPE).url
    run_jobs()
    solve = Solve.objects.first()
    assert solve.subject == "rows=4096, columns=1024, bytes=4"
    assert f"{solve.time_us:.4g} µs" in engineer.get(url).text
    assert ModelVersion.objects.count() == 1
    assert engineer.get("/api/v1/tiling/models").json()["items"] == []


def test_a_result_keeps_the_model_that_an_earlier_release_had(engineer):
    engineer.post("/tiling/models/rms_norm/", SHAPE)
    ModelVersion.objects.update(digest="older")
    engineer.post("/tiling/models/rms_norm/", SHAPE)
    assert [solve.version.number for solve in Solve.objects.all()] == [2, 1]
    assert "earlier version" in engineer.get("/tiling/models/rms_norm/?version=1").text


def test_editing_one_makes_a_copy_with_its_comments(engineer):
    for name in ("my_softmax", "my_softmax-2"):
        text = engineer.get("/tiling/models/softmax/edit/").context["form"]["text"].value()
        engineer.post("/tiling/models/softmax/edit/", {"text": text})
        copy = CostModel.objects.get(name=name).latest
        assert copy.yaml == LIBRARY["softmax"].source.replace("softmax", name, 1)


def test_a_downloaded_one_imports_beside_it(engineer, imported, tmp_path):
    engineer.post("/tiling/models/rms_norm/", SHAPE)
    text = engineer.get("/tiling/models/rms_norm/source/?export=yaml").text
    (tmp_path / "model.yaml").write_text(text)
    imported(tmp_path / "model.yaml")
    assert [each.name for each in CostModel.objects.all()] == ["rms_norm", "rms_norm (built in)"]


def test_a_calibration_is_saved_as_the_user_s_own_model(engineer, run_jobs):
    sizes = (step * 2**28 for step in range(1, 13))
    rows = "\n".join(f"{size},4096,{1 + size * 6 / 400_000}" for size in sizes)
    sheet = SimpleUploadedFile("times.csv", f"elements,block_size,time_us\n{rows}".encode())
    fields = {"sheet": sheet, "seed": 0, "chip": "910B4"}
    engineer.post("/tiling/models/elementwise/calibrate/", fields)
    run_jobs()
    engineer.post(f"/tiling/calibrations/{Calibration.objects.get().pk}/save/")
    fitted = CostModel.objects.get(name="my_elementwise").latest.model
    assert fitted.unit == "us"
    assert fitted.coefficients["gm_share"] == pytest.approx(400 / (20 * 32 * 1.5), rel=0.1)
    assert library.find_version("elementwise").number == 1


def test_the_api_takes_a_name_and_a_dtype(engineer, run_jobs):
    listed = engineer.get("/api/v1/tiling/library").json()
    assert listed[0]["shape_names"] == ["M", "N", "K", "bytes"]
    assert engineer.get("/api/v1/tiling/models/matmul").json()["outline"]["unit"] == "us"
    body = {"shape": {"M": 16, "N": 64, "K": 64, "dtype": "int8"}}
    made = engineer.post("/api/v1/tiling/models/matmul/solves", body, "application/json").json()
    run_jobs()
    solve = engineer.get(f"/api/v1/tiling/solves/{made['id']}").json()
    assert solve["time_us"] == solve["cost"]
    assert solve["explanation"]["solution"]["shape"]["bytes"] == 1


@pytest.fixture
def trace(imported, tmp_path):
    (tmp_path / "kernel_details.csv").write_text(table(*STEP))
    imported(tmp_path / "kernel_details.csv")
    return StoredTrace.objects.get()


def test_a_trace_s_headroom_is_the_same_on_the_page_and_in_the_api(viewer, trace):
    page = viewer.get(f"/traces/{trace.pk}/headroom/?chip=Ascend910B3")
    answer = viewer.get(f"/api/v1/traces/{trace.pk}/headroom?chip=910B3").json()
    assert page.context["headroom"].gain_us == answer["gain_us"] > 0
    assert page.text.index("MatMulV3") < page.text.index("RmsNorm") < page.text.index("Conv2D")
    assert "does not name its part" not in page.text
    assert "does not name its part" in viewer.get(f"/traces/{trace.pk}/headroom/").text
    assert "no limit for" in viewer.get(f"/traces/{trace.pk}/headroom/?chip=KirinX90").text


def test_one_click_sweeps_the_trace_s_shapes(engineer, trace, run_jobs):
    url = f"/traces/{trace.pk}/headroom/sweep/"
    page = engineer.post(url, {"model": "matmul", "chip": "Ascend910B3"}).url
    run_jobs()
    points = engineer.get(f"{page}?export=json").json()["points"]
    assert [(each["shape"]["M"], each["status"]) for each in points] == [
        (64, "optimal"),
        (4096, "optimal"),
    ]
    assert Sweep.objects.get().chip == "Ascend910B3"
    assert engineer.post(url, {"model": "softmax", "chip": "Ascend910B3"}).status_code == 422
