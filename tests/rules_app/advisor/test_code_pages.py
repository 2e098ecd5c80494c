"""A stored recording's advice, with its code."""

from importlib.resources import files
from io import BytesIO

import pytest
from django.urls import reverse

from dashboard.calls import CallFacts
from dashboard.phrases import say
from dashboard.storage import store_content
from rules_app.advisor import objections
from rules_app.models import RuleSet
from tests.rules_app.advisor.programs import Program, rms_norm
from traces_app.engine.digest import dump_trace
from traces_app.models import StoredTrace

API = "torch_npu.npu_rms_norm"
SWITCHED_OFF = f"dataflow_rules:\n  - api: {API}\n"


@pytest.fixture
def recording(imported):
    imported(files("rules_app") / "starter", release="starter")
    program = Program()
    rms_norm(program.tensor(), program.tensor((64,))).call("item")
    digest = store_content("traces", BytesIO(dump_trace(program.recorded())))
    counts = {"operator_count": len(program), "step_count": 0, "rank_count": 1}
    return StoredTrace.objects.create(name="model", digest=digest, evidence="dataflow", **counts)


def advice(client, trace, query=""):
    return client.get(f"/api/v1/traces/{trace.pk}/advice?{query}").json()


def test_the_report_and_the_finding_have_the_code(viewer, recording):
    report = viewer.get(reverse("advisor:report", args=[recording.pk])).text
    finding = viewer.get(reverse("advisor:finding", args=[recording.pk]), {"api": API}).text
    for page in (report, finding):
        assert "torch_npu.npu_rms_norm(x, weight, epsilon=1e-06)" in page
        assert "Confirmed by dataflow" in page
    assert "Where the host waits" in report
    assert "No source gives the CANN version" in finding


def test_the_starter_sets_made_up_versions_give_no_advice(viewer, recording):
    found = advice(viewer, recording)
    assert (found["findings"], found["newer_cann"], found["rules"]) == ([], [], None)
    assert [each["api"] for each in found["apis"]] == [API]


def test_a_chip_that_lacks_the_dtype_refutes_it(viewer, recording):
    assert advice(viewer, recording, "chip=310p")["apis"] == []
    page = viewer.get(reverse("advisor:report", args=[recording.pk]), {"chip": "310p"}).text
    assert "Matched, but not advised" in page


def test_a_cached_report_follows_the_catalogue(viewer, recording, monkeypatch):
    assert len(advice(viewer, recording)["apis"]) == 1
    retiring = CallFacts("yes", say("It runs."), True, True, "", "")
    monkeypatch.setattr(objections, "ask_about_call", lambda *question: retiring)
    found = advice(viewer, recording)
    assert found["apis"] == []
    assert "retiring" in found["refuted"][0]["reason"]


def test_a_teams_rule_is_previewed_on_it_and_then_applies(engineer, recording):
    editor = reverse("admin:rules_app_ruleset_dataflow", args=[RuleSet.objects.get().pk])
    edit = {"text": SWITCHED_OFF, "revision": 1}
    assert "<td>1</td><td><strong>0<" in engineer.post(editor, edit | {"_preview": 1}).text
    engineer.post(editor, edit | {"_save": 1})
    assert advice(engineer, recording)["apis"] == []


def test_with_no_rule_set_the_built_in_rules_apply(engineer, recording):
    RuleSet.objects.all().delete()
    assert [each["api"] for each in advice(engineer, recording)["apis"]] == [API]
    for page in ("advisor:report", "advisor:finding", "traces:overview"):
        assert (
            "epsilon=1e-06" in engineer.get(reverse(page, args=[recording.pk]), {"api": API}).text
        )
