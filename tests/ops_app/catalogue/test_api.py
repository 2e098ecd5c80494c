import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from ninja.constants import NOT_SET

from dashboard.importing.importers import OnClash
from ops_app.catalogue.api import router
from ops_app.catalogue.schemas import PortingOut
from tests.ops_app.catalogue.trees import ops_info_json, source, write

pytestmark = pytest.mark.usefixtures("two_releases")


@pytest.fixture
def get(viewer):
    def answer(path):
        response = viewer.get(f"/api/v1/{path}")
        assert response.status_code == 200
        return response.json()

    return answer


def test_the_list(get):
    [item] = get("operators?chip=950&q=rms")["items"]
    assert item["dtypes"] == {
        "ascend910_93": [],  # its README ticks it
        "ascend910b": ["DT_BF16", "DT_FLOAT16"],
        "ascend950": ["DT_FLOAT16"],
    }


def test_an_operator_and_its_source(get):
    [definition] = get("operators/rms_norm")["definitions"]
    assert definition["socs"]["ascend950"]["inputs"][0]["dtypes"] == ["DT_FLOAT16"]
    assert definition["compact"]["ascend910b"]["groups"] == [["x", "y"]]
    assert definition["products"] == {"ascend910_93": True, "ascend310b": False}
    assert "OP_ADD(RmsNorm)" in get(f"operator-source?tree=ops&file={definition['file']}")["text"]


def test_will_it_run(get):
    answer = get("operators/RmsNorm/check?chip=950&dtypes=x=bf16")
    assert answer["verdict"] == "no"
    assert answer["evidence"][0]["message"].startswith("Declares this chip")
    assert answer["nearest"][0]["casts"][0]["target"] == "DT_FLOAT16"


def test_coverage_changes_and_findings(get):
    assert get("operator-coverage?by=category")["ascend910b"] == {"math": 2}
    [change] = get("operator-changes?old=8.0&new=9.0&breaking=true")["items"]
    assert (change["operator"], change["message"]) == ("RmsNorm", "The operator is removed.")
    [finding] = get("operator-findings")["items"]
    assert (finding["code"], finding["tree"], finding["line"]) == ("duplicate-column", "ops", 3)


def test_porting(get, viewer):
    path = "operator-porting?source=910b&target=950"
    assert get(path)["counts"] == {"loses": 1, "unknown": 1}
    assert PortingOut.model_validate(get(path)).model_dump(mode="json") == get(path)
    profile = SimpleUploadedFile("op.csv", b"OP Type\nGelu\n")
    assert viewer.post(f"/api/v1/{path}", {"profile": profile}).json()["counts"] == {"unknown": 1}


def test_a_porting_report_is_paged_and_filtered(get):
    def report(query):
        answer = get(f"operator-porting?source=910b&target=950&{query}")
        assert (answer["release"], answer["counts"]) == ("8.0", {"loses": 1, "unknown": 1})
        return answer["count"], [row["operator"] for row in answer["operators"]]

    assert report("limit=1") == (2, ["RmsNorm"])
    assert report("limit=1&offset=1") == (2, ["Gelu"])
    assert report("outcome=unknown") == (1, ["Gelu"])


def test_facets_and_changes_filter_as_their_pages_do(get):
    assert get("operator-facets?dtype=bf16&format=nd")["chip"] == {"ascend910b": 1}
    changes = get("operator-changes?old=8.0&new=9.0&q=GE_lu")["items"]
    assert {change["operator"] for change in changes} == {"Gelu"}


def test_releases(get, viewer, engineer):
    older = get("releases")["items"][1]
    assert older["trees"] == [{"name": "ops", "files": 1, "unread": 0}]
    url = f"/api/v1/releases/{older['id']}"
    engineer.patch(url, {"is_pinned": True}, "application/json")
    assert get("releases")["items"][0]["name"] == "9.0"
    assert (viewer.delete(url).status_code, engineer.delete(url).status_code) == (403, 204)
    assert get("releases")["count"] == 1


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("operators/Nothing", 404),
        ("operators?release=7", 422),
        ("operator-porting?source=910b&target=950&limit=0", 422),
        ("operators/Gelu/check?chip=z", 422),
    ],
)
def test_errors(viewer, path, status):
    response = viewer.get(f"/api/v1/{path}")
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_the_report_for_all_operators_follows_an_import(viewer, imported, old_tree, new_tree):
    def operators():
        report = viewer.get("/api/v1/operator-porting?source=910b&target=950").json()
        return [row["operator"] for row in report["operators"]]

    imported(old_tree, release="8.0")
    assert operators() == ["RmsNorm", "Gelu"]
    imported(new_tree, release="8.0", on_clash=OnClash.REPLACE)
    assert operators() == ["Gelu"]


def test_every_route_describes_its_answer():
    operations = [each for view in router.path_operations.values() for each in view.operations]
    assert len(operations) >= 15
    assert all(NOT_SET not in each.response_models.values() for each in operations)


@pytest.mark.parametrize("spelling", ["C1HWNCoC0", "c1hwncoc0", "C1HWNCOC0"])
def test_a_format_that_is_not_in_capitals_is_one_format(viewer, imported, tmp_path, spelling):
    formats = 'Input("z").DataType({DT_FLOAT16, DT_FLOAT}).Format({FORMAT_C1HWNCoC0, FORMAT_ND});'
    installed = {"name": "z", "dtype": "float16,float", "format": f"{spelling},ND"}
    files = {
        "op_def.cpp": source(chips="ascend950", more=formats),
        "aic-ascend910b-ops-info.json": ops_info_json(input1=installed),
    }
    imported(write(tmp_path / "cann", files), release="r")
    facets = viewer.get("/api/v1/operator-facets", {"release": "r", "format": spelling}).json()
    assert facets["chip"] == {"ascend910b": 1, "ascend950": 1}
    move = {"release": "r", "source": "910b", "target": "950"}
    assert viewer.get("/api/v1/operator-porting", move).json()["counts"] == {"kept": 1}
