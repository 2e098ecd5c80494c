from django.core.files.uploadedfile import SimpleUploadedFile

from tests.ops_app.validation.bench import as_device_outputs, case_file

API = "/api/v1/validation"
JSON = "application/json"


def test_a_script_can_go_from_a_case_file_to_the_wrong_element(engineer, run_jobs):
    suite = engineer.post(
        f"{API}/suites", {"name": "ci", "cases": case_file("a", "b")}, JSON
    ).json()
    job = engineer.post(f"{API}/suites/{suite['id']}/data").json()
    run_jobs()
    outputs = as_device_outputs(engineer.get(f"{API}/data/{job['id']}").getvalue(), "b", 70)
    fields = {"candidate": "dumps", "uploads": SimpleUploadedFile("out.zip", outputs)}
    run = engineer.post(f"{API}/suites/{suite['id']}/runs", fields).json()
    assert run["status"] == "pending"
    run_jobs()

    [failed] = engineer.get(f"{API}/runs/{run['id']}/cases?status=failed").json()["items"]
    assert "Only element [1, 6] is wrong." in failed["findings"]
    detail = engineer.get(f"{API}/runs/{run['id']}/cases/{failed['position']}").json()
    assert detail["outcome"]["outputs"][0]["diagnosis"]["worst"][0]["index"] == [1, 6]
    history = engineer.get(f"{API}/suites/{suite['id']}/history").json()
    assert [each["failing_since_id"] for each in history["failing"]] == [run["id"]]
    assert engineer.get(f"{API}/runs?status=failed").json()["count"] == 1
    assert b"<failure" in engineer.get(f"{API}/runs/{run['id']}/junit.xml").content


def test_cases_are_added_edited_and_deleted(engineer, suite):
    cases = f"{API}/suites/{suite.pk}/cases"
    first = engineer.get(cases).json()["items"][0]
    added = engineer.post(cases, first["cells"] | {"testcase_name": "third"}, JSON).json()
    assert engineer.patch(f"{cases}/{added['id']}", {"seed": "x"}, JSON).status_code == 422
    engineer.patch(f"{cases}/{added['id']}", {"seed": "7"}, JSON)
    assert engineer.get(f"{cases}/{added['id']}").json()["cells"]["seed"] == "7"
    engineer.delete(f"{cases}/{first['id']}")
    assert [(row.name, row.case.seed) for row in suite.cases.all()] == [("second", 0), ("third", 7)]
    assert "third,rms_norm" in engineer.get(f"{cases}.csv").text


def test_schedules(engineer, suite):
    body = {"candidate": "simulation", "cron": "0 2 * * *"}
    add = f"{API}/suites/{suite.pk}/schedules"
    assert engineer.post(add, body | {"candidate": "dumps"}, JSON).status_code == 422
    schedule = engineer.post(add, body, JSON).json()
    assert len(schedule["upcoming"]) == 5
    own = f"{API}/schedules/{schedule['id']}"
    assert engineer.get(own).json() == schedule
    preview = f"{API}/schedules/upcoming"
    assert engineer.get(preview, {"cron": body["cron"]}).json()["upcoming"] == schedule["upcoming"]
    assert engineer.get(preview, {"cron": "often"}).status_code == 422
    assert [engineer.get(f"{API}/schedules?q={q}").json()["count"] for q in ("nor", "x")] == [1, 0]
    assert engineer.put(own, body | {"paused": True}, JSON).json()["upcoming"] == []
    assert engineer.post(f"{own}/run").json()["schedule_id"] == schedule["id"]
    assert engineer.delete(own).status_code == 204
    assert engineer.get(f"{API}/schedules").json()["count"] == 0


def test_the_set_up_names_commands_but_not_their_arguments(viewer, device):
    response = viewer.get(f"{API}/setup")
    assert [each["name"] for each in response.json()["commands"]] == ["npu"]
    assert "device.py" not in response.text


def test_channels(admin):
    channel = admin.post(f"{API}/channels", {"target": "team@example.test"}, JSON).json()
    assert admin.post(f"{API}/channels", {"target": "team@example.test"}, JSON).status_code == 422
    assert admin.delete(f"{API}/channels/{channel['id']}").status_code == 204
