from datetime import timedelta

import pytest

from dashboard.jobs.models import Job
from dashboard.storage import stored_names
from rules_app.advisor import analyses, tasks
from rules_app.advisor.models import Analysis, StoredTrace
from rules_app.engine.loading import parse_rulebook
from rules_app.preview import Preview, offered_traces
from tests.traces_app.tracing import BOOK, RULES, event, operators, stack, write


def apis(response):
    return [finding.api for finding in response.context["findings"]]


def test_the_report_ranks_apis_and_names_their_lines(viewer, trace):
    page = viewer.get(trace.get_absolute_url())
    assert apis(page) == ["fused.swiglu", "fused.gelu"]
    assert all(text in page.text for text in ("net.py:3", "fused.norm", "t → mm"))
    assert "Draft a rule" not in page.text
    assert apis(viewer.get(trace.get_absolute_url(), {"by": "device"}))[0] == "fused.gelu"


def test_other_versions_are_a_url(viewer, trace):
    page = viewer.get(trace.get_absolute_url(), {"cann": "9.0.0"})
    assert "fused.norm" in apis(page)
    assert "nearest earlier" in page.text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("cann=soon", "is not a version"),
        ("cann=1.0", "no rules are"),
        ("rules=none", "valid choice"),
    ],
)
def test_a_bad_choice_is_shown_with_the_form(viewer, trace, query, cause):
    page = viewer.get(f"{trace.get_absolute_url()}?{query}")
    assert (page.status_code, cause in page.text, 'name="cann"' in page.text) == (422, True, True)


def test_without_rules_it_says_to_import_some(viewer, store):
    assert (
        "import a rule file" in viewer.get(store("t.json", operators("a")).get_absolute_url()).text
    )


def test_the_report_follows_the_rules_but_its_link_does_not(viewer, trace, imported, tmp_path):
    link = viewer.get(trace.get_absolute_url()).context["advice"].permalink
    imported(write(tmp_path / "team.yaml", RULES.replace("[gelu]", "[erf]").encode()))
    assert apis(viewer.get(trace.get_absolute_url())) == ["fused.swiglu"]
    Analysis.objects.update(created_at=trace.created_at - tasks.KEEP_ANALYSES - timedelta(1))
    tasks.delete_old_analyses()
    assert not Analysis.objects.exists()
    assert apis(viewer.get(link)) == ["fused.swiglu", "fused.gelu"]


def test_a_large_trace_is_analysed_by_one_job(viewer, trace, run_jobs, monkeypatch):
    monkeypatch.setattr(analyses, "MAX_OPERATORS_IN_REQUEST", 1)
    assert viewer.get(trace.get_absolute_url()).context["report"] is None
    assert viewer.get(f"/api/v1/traces/{trace.pk}/advice").status_code == 202
    run_jobs()
    assert apis(viewer.get(Job.objects.get().url)) == ["fused.swiglu", "fused.gelu"]


def test_a_finding_shows_any_match(viewer, trace):
    url = f"/traces/{trace.pk}/finding/"
    page = viewer.get(url, {"api": "fused.swiglu", "match": 2})
    matched, around = page.context["timeline_chart"].data
    assert (matched["base"], around["base"][:2]) == ([0, 10], [-20, -10])
    assert viewer.get(url, {"api": "fused.swiglu", "match": 3}).status_code == 404


def test_a_finding_that_is_no_more_leads_to_the_report(viewer, trace):
    page = viewer.get(f"/traces/{trace.pk}/finding/", {"api": "fused.Adam"}, follow=True)
    assert "fused.Adam has no match" in page.text
    assert apis(page) == ["fused.swiglu", "fused.gelu"]


def test_a_draft_link_opens_with_the_sequence(engineer, trace):
    page = engineer.get(trace.get_absolute_url()).text
    link = page.split('">Draft a rule</a>')[0].rpartition('href="')[2].replace("&amp;", "&")
    assert "t-mm" in engineer.get(link, follow=True).text


def test_a_traces_text_stays_text(viewer, rules, store):
    frames = stack("=<img src=x>\0.py(1): <b>")
    trace = store("t.json", [*operators("gelu", args=frames), event("aten::<img>", 50)])
    finding = viewer.get(f"/traces/{trace.pk}/finding/", {"api": "fused.gelu"}).text
    assert "&amp;lt;img&amp;gt;" in finding  # escaped for Plotly, then for the attribute
    for page in (finding, viewer.get(trace.get_absolute_url()).text):
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
    assert "'=<img" in viewer.get(trace.get_absolute_url(), {"export": "csv"}).text


def test_two_traces_are_compared(viewer, trace, store):
    after = store("after.json", operators("gelu"))
    assert "Choose a trace" in viewer.get("/traces/compare/", {"after": after.pk}).text
    page = viewer.get("/traces/compare/", {"before": trace.pk, "after": after.pk})
    row = page.context["comparison"].apis[0]
    assert (row.api, row.before.count, row.after.count) == ("fused.swiglu", 2, 0)


def test_an_engineer_edits_and_deletes(engineer, viewer, trace, django_capture_on_commit_callbacks):
    url = trace.get_absolute_url()
    assert viewer.post(f"{url}delete/").status_code == 403
    change = {"name": "night", "cann": "8.1.RC1", "chip": "ascend950"}
    page = engineer.post(f"{url}edit/", change, follow=True)
    assert ("fused.norm" in apis(page), page.context["chip"]) == (True, "ascend950")
    with django_capture_on_commit_callbacks(execute=True):
        engineer.post(f"{url}delete/")
    assert (StoredTrace.objects.count(), list(stored_names("traces"))) == (0, [])


@pytest.mark.parametrize("url", ["/", "/traces/", "/search/?q=step"])
def test_a_trace_can_be_found(viewer, trace, url):
    assert f'href="{trace.get_absolute_url()}"' in viewer.get(url).text


def test_an_edit_of_the_rules_can_be_previewed(trace):
    edited = parse_rulebook(RULES.replace("[gelu]", "[t-mm]"), "rules.yaml")
    assert offered_traces() == {str(trace.pk): "step.json"}
    assert Preview(BOOK, edited).findings(trace.pk).counts == [
        ("fused.gelu", "gelu", 1, 0),
        ("fused.gelu", "t-mm", 0, 3),
    ]
