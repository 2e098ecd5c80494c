"""Each of the four areas, end to end through the API, on files that it uploads."""

from tests.conftest import ROOT
from tests.ops_app.validation.bench import as_device_outputs, case_file

FILES = [
    ROOT / "rules_app/starter/starter_rules.yaml",
    ROOT / "rules_app/advisor/starter/synthetic_unfused.json",
    ROOT / "ops_app/starter/norm/rms_norm/op_host/rms_norm_def.cpp",
    ROOT / "tiling_app/starter/matmul.yaml",
]


def run_main_job(api):
    def done(job):
        job = api.ended(job["id"])
        assert job["state"] == "succeeded", job["problems"]
        return job

    def first(path, **query):
        return api.get(path, **query)["items"][0]["id"]

    report = done(api.upload("/imports", *FILES, release="uploaded"))["result"]
    assert (report["operators"], report["models"], report["problems"]) == (1, 1, [])

    advice = api.get(f"/traces/{first('/traces')}/advice", cann="8.0.0", torch="2.1.0")
    assert advice["findings"]
    assert "DT_FLOAT16" in api.call("GET", "/operators/RmsNorm").text

    model = f"/tiling/models/{first('/tiling/models')}"
    solve = api.post(f"{model}/solves", shape={"M": 512, "N": 512, "K": 256})
    done(solve["job"])
    assert api.get(f"/tiling/solves/{solve['id']}")["status"] == "optimal"

    suite = api.post("/validation/suites", name="Two cases", cases=case_file("good", "bad"))
    data = done(api.post(f"/validation/suites/{suite['id']}/data"))
    outputs = as_device_outputs(api.call("GET", f"/validation/data/{data['id']}").content, "bad")
    run = api.call(
        "POST",
        f"/validation/suites/{suite['id']}/runs",
        data={"candidate": "dumps"},
        files={"uploads": ("dumps.zip", outputs)},
    ).json()
    done({"id": run["job_id"]})
    results = api.get(f"/validation/runs/{run['id']}/cases")["items"]
    assert {each["name"]: each["status"] for each in results} == {"good": "passed", "bad": "failed"}
