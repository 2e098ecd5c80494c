import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rules_app.engine.loading import parse_rulebook
from tests.rules_app.editor import head, stored_patterns
from tests.rules_app.rule_files import RULES, patterns_for
from tests.traces_app import tracing

pytestmark = pytest.mark.usefixtures("team")

SETS = "/api/v1/rule-sets"
TEAM = f"{SETS}/team"
JSON = "application/json"
NEW_ENTRY = {
    "revision": 1,
    "unique_id": 3,
    "parent_id": 2,
    "cann": ["8.2.RC1"],
    "torch": ["2.1.0"],
    "changes": [{"api": "npu.new", "patterns": ["a-b"]}],
}


def test_reading(viewer):
    def get(path, **query):
        return viewer.get(TEAM + path, query).json()

    assert viewer.get(SETS).json()["items"] == [get("")]
    assert get("")["cann_versions"] == ["7.0.0", "8.0.RC1", "8.0.0"]
    assert [node["parent_position"] for node in get("/entries")["entries"]] == [None, 0, 1]
    assert get("/rules", cann="7.0.0")["sections"]["aten"]["npu.gelu"] == ["gelu"]
    assert get("/matrix")[1]["states"]["8.0.0"] == "dropped"
    assert get("/compare", cann="8.0.RC1")[0]["removed"] == ["gelu"]
    assert get("/operators/RmsNorm") == [
        {"api": "npu.rms_norm", "patterns": ["pow-mean-rsqrt"], "since": "7.0.0"}
    ]
    assert get("/revisions")["items"][0]["subject"] == "team.yaml"
    assert len(get("/revisions/1")["entries"]) == 3
    assert "is not a version" in get("/rules", cann="x")["error"]["problems"][0]["message"]


def test_a_viewer_may_use_the_playground_and_export(viewer):
    hits = viewer.post(f"{TEAM}/playground", {"operators": "x pow mean rsqrt"}, JSON).json()
    assert hits == [{"api": "npu.rms_norm", "pattern": "pow-mean-rsqrt", "matches": [[1, 2, 3]]}]
    exported = parse_rulebook(viewer.get(f"{TEAM}/export").text, "")
    assert patterns_for(exported, "8.0.0") == stored_patterns("8.0.0")
    assert viewer.post(f"{TEAM}/entries", NEW_ENTRY, JSON).status_code == 403


def test_a_dry_run_gives_the_preview(engineer, imported, tmp_path):
    tracing.write(tmp_path / "trace.json", tracing.operators("a b"))
    trace = imported(tmp_path / "trace.json")["items"][0]["url"].split("/")[2]
    outcome = engineer.post(f"{TEAM}/entries?dry_run=1&trace={trace}", NEW_ENTRY, JSON).json()
    assert outcome["changes"][0]["versions"] == [{"cann": "8.2.RC1", "torch": "2.1.0"}]
    assert outcome["findings"]["counts"][0]["after"] == 1
    assert (outcome["revision"], head().number) == (None, 1)
    assert engineer.post(f"{TEAM}/entries?trace=999", NEW_ENTRY, JSON).status_code == 404
    assert head().number == 1


def test_an_entry_is_added_replaced_deleted_and_brought_back(engineer):
    assert engineer.post(f"{TEAM}/entries", NEW_ENTRY, JSON).json()["revision"]["number"] == 2
    read = engineer.get(f"{TEAM}/entries").json()["entries"][-1]
    url, edited = f"{TEAM}/entries/{read['id']}", read | {"cann": ["8.3.RC1"]}
    assert engineer.put(url, edited | {"revision": 1}, JSON).status_code == 409
    assert engineer.put(url, edited | {"revision": 2}, JSON).status_code == 200
    assert engineer.delete(f"{url}?revision=2").status_code == 409
    assert engineer.delete(f"{url}?revision=3").status_code == 200
    assert "npu.new" not in stored_patterns("8.3.RC1")
    engineer.post(f"{TEAM}/revisions/4/revert")
    assert stored_patterns("8.3.RC1")["npu.new"] == ["a-b"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"parent_id": 9}, "parent_id: No entry"),
        ({"changes": [{"api": "x", "patterns": ["a--b"]}]}, "step 2 is empty"),
        ({"changes": [{"api": "x", "section": "cuda", "patterns": ["a"]}]}, "section"),
        ({"changes": [{"api": "x", "patterns": ["a"]}] * 2}, "already for this API"),
    ],
)
def test_the_api_is_held_to_the_form(engineer, fault, cause):
    response = engineer.post(f"{TEAM}/entries", NEW_ENTRY | fault, JSON)
    assert response.status_code == 422
    assert cause in response.json()["error"]["problems"][0]["message"]


def test_a_rule_set_is_copied_renamed_merged_chosen_and_deleted(engineer):
    assert engineer.post(SETS, {"name": "Ours", "copy_of": "team"}, JSON).status_code == 201
    assert engineer.patch(f"{SETS}/ours", {"name": "Mine"}, JSON).json()["name"] == "Mine"
    newer = SimpleUploadedFile("v2.yaml", RULES.replace("Adam.step", "Lamb.step").encode())
    outcome = engineer.post(f"{SETS}/ours/merge", {"file": newer}).json()
    assert outcome["changes"][0]["rules"][0]["added"] == ["Lamb.step"]
    assert engineer.post(f"{SETS}/ours/default").json()["chosen_at"]
    assert engineer.delete(f"{SETS}/ours").status_code == 204
    assert engineer.get(SETS).json()["count"] == 1
