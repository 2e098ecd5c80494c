import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.tiling_app.stored import COPY, SMALL_UB, store, timings
from tiling_app.models import ImportedChip

API = "/api/v1/tiling"


def post(client, path, **body):
    return client.post(f"{API}{path}", body, content_type="application/json")


def get(client, path, **query):
    return client.get(f"{API}{path}", query).json()


@pytest.fixture
def model(db):
    return f"/models/{store().cost_model_id}"


def test_a_model_is_made_changed_read_and_deleted(engineer):
    model = f"/models/{post(engineer, '/models', text=COPY).json()['cost_model']['id']}"
    changed = COPY.replace("setup: 100", "setup: 7")
    assert post(engineer, f"{model}/versions", text=changed).json()["number"] == 2
    assert post(engineer, f"{model}/versions?latest=1", text=COPY).status_code == 422
    assert get(engineer, model)["outline"]["coefficients"]["setup"] == "7"
    assert get(engineer, model, version=1)["source"] == COPY
    assert get(engineer, f"{model}/versions")["count"] == 2
    assert engineer.delete(f"{API}{model}").status_code == 204
    assert get(engineer, "/models")["count"] == 0


def test_a_viewer_may_check_a_model_but_not_store_or_solve(viewer, model):
    error = post(viewer, "/models/check", text=COPY.replace("align: 4", "align: 0")).json()["error"]
    assert error["problems"][0]["line"] == 6
    assert post(viewer, "/models", text=COPY).status_code == 403
    assert post(viewer, f"{model}/solves").status_code == 403


def test_a_solve_and_its_explanations(engineer, model, run_jobs):
    shape = {"rows": 64, "columns": 64}
    started = post(engineer, f"{model}/solves", shape=shape, limits={"ub": 1024}, chip="950")
    solve = f"/solves/{started.json()['id']}"
    assert (started.status_code, get(engineer, solve)["explanation"]) == (202, None)
    run_jobs()
    answer = get(engineer, solve)
    assert answer["cost"] == answer["explanation"]["solution"]["cost"] == 4896
    assert answer["provenance"]["chip"] == "Ascend950PR_957b"
    assert get(engineer, f"{solve}/landscape")["costs"][1][7] == 4896
    compared = post(engineer, f"{solve}/compare", tiling={"tile_r": 64, "tile_c": 64}).json()
    assert compared["broken"][0]["subject"] == "UB"
    assert compared["loss"] == pytest.approx(4196 / 4896 - 1)
    assert get(engineer, "/solves", q="rows=64")["count"] == 1
    assert engineer.delete(f"{API}{solve}").status_code == 204
    assert get(engineer, "/solves")["count"] == 0


def test_causes_are_english_text(engineer, model, run_jobs):
    ImportedChip.objects.create(name="Bare", limits={})
    started = post(engineer, f"{model}/solves", shape={"rows": 8, "columns": 8}, limits={"UB": 1})
    run_jobs()
    explanation = get(engineer, f"/solves/{started.json()['id']}")["explanation"]
    (obstacle,) = explanation["solution"]["obstacles"]
    assert obstacle["message"] == "UB needs at least 64, but its limit is 1"
    assert explanation["chips"]["Bare"]["problem"].startswith("no limit for UB")


@pytest.mark.parametrize(
    "body",
    [
        {"shape": {"rows": -1, "columns": 8}},
        {"shape": {"rows": 8, "columns": 8, "depth": 1}},
        {"shape": {"rows": 8, "columns": 8}, "limits": {"L9": 1}},
        {"shape": {"rows": 8, "columns": 8}, "chip": "Z80"},
        {"shape": {"rows": 8, "columns": 8}, "time_limit": 0},
    ],
)
@pytest.mark.parametrize("kind", ["solves", "sweeps"])
def test_bad_input_is_a_422(engineer, model, kind, body):
    assert post(engineer, f"{model}/{kind}", **body).status_code == 422


def test_a_sweep_and_a_selection(engineer, model, run_jobs):
    shape = {"rows": "1..12", "columns": [8, 16]}
    sweep = (
        f"/sweeps/{post(engineer, f'{model}/sweeps', shape=shape, limits=SMALL_UB).json()['id']}"
    )
    run_jobs()
    assert get(engineer, sweep)["count"] == len(get(engineer, f"{sweep}/export")["points"]) == 24
    assert get(engineer, f"{sweep}/changes")["items"][1]["first"] == 5
    selection = f"/selections/{post(engineer, f'{sweep}/selections', most=2).json()['id']}"
    run_jobs()
    assert get(engineer, selection)["choices"][0]["tilings"] == [[4, 8]]
    assert "// k: 1\n" in engineer.get(f"{API}{selection}/export?k=1&format=h").text
    assert get(engineer, "/sweeps")["count"] == get(engineer, f"{sweep}/selections")["count"] == 1
    assert get(engineer, sweep)["statuses"] == {"optimal": 24}
    assert [each["shapes"] for each in get(engineer, f"{selection}/changes", k=1)["items"]] == [
        12,
        12,
    ]
    for path in (selection, sweep):
        assert engineer.delete(f"{API}{path}").status_code == 204
        assert engineer.get(f"{API}{path}").status_code == 404


def test_a_calibration(engineer, model, run_jobs):
    sheet = SimpleUploadedFile("times.csv", timings(setup=400).encode())
    started = engineer.post(f"{API}{model}/calibrations", {"sheet": sheet})
    calibration = f"/calibrations/{started.json()['id']}"
    run_jobs()
    assert get(engineer, calibration)["fit"]["held_back_after"]["worst"] < 1e-3
    assert post(engineer, f"{calibration}/save").json()["number"] == 2
    assert get(engineer, "/calibrations")["items"][0]["saved_as_version"] == 2
    assert get(engineer, calibration)["measured"][0] == 128 * (400 + 32)
    assert engineer.delete(f"{API}{calibration}").status_code == 204
    assert "+  time_scale:" in get(engineer, model)["changes"]


def test_chips(engineer):
    ImportedChip.objects.create(name="Mine", limits={"UB": 1})
    assert get(engineer, "/chips")["items"][-1] == {
        "name": "Mine",
        "limits": {"UB": 1},
        "rates": {},
    }
    assert engineer.delete(f"{API}/chips/Mine").status_code == 204
    assert get(engineer, "/chips")["count"] == 73
    assert get(engineer, "/chips", q="A2")["count"] == 6
