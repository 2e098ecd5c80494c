import json

from tests.traces_app.tracing import operators

JSON = "application/json"


def test_advice_is_what_the_command_prints(viewer, trace, opatlas, tmp_path):
    options = ("--rules", tmp_path / "team.yaml", "--cann", "8.0.0", "--torch", "2.1.0", "--json")
    printed = json.loads(opatlas("advise", tmp_path / "step.json", *options).out)
    served = viewer.get(f"/api/v1/traces/{trace.pk}/advice").json()
    assert served.pop("inputs")["revision"] == 1
    assert served == printed


def test_a_bad_version_is_a_422(viewer, trace):
    assert viewer.get(f"/api/v1/traces/{trace.pk}/advice?cann=soon").status_code == 422


def test_timeline(viewer, trace):
    timeline = viewer.get(f"/api/v1/traces/{trace.pk}/timeline?api=fused.gelu").json()
    (matched,) = (operator for operator in timeline["operators"] if operator["role"] == "matched")
    assert (matched["device_time_us"], matched["call_site"]["line"], timeline["step"]) == (50, 9, 1)


def test_comparison(viewer, trace, store):
    after = store("after.json", operators("gelu"))
    total = viewer.get(f"/api/v1/traces/{after.pk}/comparison?before={trace.pk}").json()[
        "operators"
    ]
    assert (total["before"]["count"], total["after"]["count"]) == (13, 1)


def test_advice_ranks_by_either_time(viewer, trace):
    def first(by):
        return viewer.get(f"/api/v1/traces/{trace.pk}/advice?by={by}").json()["apis"][0]["api"]

    assert (first("host"), first("device")) == ("fused.swiglu", "fused.gelu")
