import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.traces_app.tracing import RULES, event, operators, stack, write
from traces_app import pages
from traces_app.models import StoredTrace

VERSIONS = ("8.0.0", "2.1.0")


def report_url(trace):
    return f"/traces/{trace.pk}/"


def apis(response):
    return [finding.api for finding in response.context["findings"]]


def test_the_report_ranks_apis_and_names_their_lines(viewer, trace):
    page = viewer.get(report_url(trace))
    assert apis(page) == ["fused.swiglu", "fused.gelu"]
    assert all(text in page.text for text in ("net.py:3", "fused.norm", "exp → mm"))
    assert "Draft a rule" not in page.text
    assert apis(viewer.get(report_url(trace), {"by": "device"}))[0] == "fused.gelu"


def test_other_versions_are_a_url(viewer, trace):
    page = viewer.get(report_url(trace), {"cann": "9.0.0"})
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
    page = viewer.get(f"{report_url(trace)}?{query}")
    assert (page.status_code, cause in page.text, 'name="cann"' in page.text) == (422, True, True)


def test_the_report_follows_the_rules_but_its_link_does_not(viewer, trace, imported, tmp_path):
    link = viewer.get(report_url(trace)).context["advice"].permalink
    imported(write(tmp_path / "team.yaml", RULES.replace("[gelu]", "[erf]").encode()))
    assert apis(viewer.get(report_url(trace))) == ["fused.swiglu"]
    assert apis(viewer.get(link)) == ["fused.swiglu", "fused.gelu"]


def test_ranking_keeps_the_revision_of_a_permanent_link(viewer, trace, imported, tmp_path):
    link = viewer.get(report_url(trace)).context["advice"].permalink
    imported(write(tmp_path / "team.yaml", RULES.replace("[gelu]", "[erf]").encode()))
    form = viewer.get(link).text.partition("data-autosubmit")[2].partition("</form>")[0]
    sent = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)) | {"by": "device"}
    assert apis(viewer.get(report_url(trace), sent)) == ["fused.gelu", "fused.swiglu"]


def test_a_report_writes_no_row(viewer, trace):
    with CaptureQueriesContext(connection) as queries:
        assert apis(viewer.get(report_url(trace)))
    # On PostgreSQL, Django reads a form's choices through a cursor that it declares.
    assert {query["sql"].split()[0] for query in queries} - {"DECLARE"} == {"SELECT"}


@pytest.mark.parametrize(
    "url", ["{0}/", "{0}/finding/?api=fused.gelu", "compare/?before={0}&after={0}"]
)
def test_a_large_traces_page_opens_first_and_then_fetches_its_content(
    viewer, trace, monkeypatch, url
):
    monkeypatch.setattr(pages, "MAX_OPERATORS_AT_ONCE", 1)
    url = f"/traces/{url.format(trace.pk)}"
    first, second = viewer.get(url).text, viewer.get(url, headers={"HX-Request": "true"}).text
    assert ('hx-trigger="load"' in first, "Host" in first) == (True, False)
    assert ('hx-trigger="load"' in second, "Host" in second) == (False, True)
    assert "fused.gelu" in viewer.get(report_url(trace), {"export": "csv"}).text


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
    page = engineer.get(report_url(trace)).text
    link = page.split('">Draft a rule</a>')[0].rpartition('href="')[2].replace("&amp;", "&")
    assert f"trace={trace.pk}&" in link
    assert "exp-mm" in engineer.get(link, follow=True).text


def test_a_traces_text_stays_text(viewer, rules, store):
    frames = stack("=<img src=x>\0.py(1): <b>")
    trace = store("t.json", [*operators("gelu", args=frames), event("aten::<img>", 50)])
    finding = viewer.get(f"/traces/{trace.pk}/finding/", {"api": "fused.gelu"}).text
    assert "&amp;lt;img&amp;gt;" in finding  # escaped for Plotly, then for the attribute
    for page in (finding, viewer.get(report_url(trace)).text):
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
    assert "'=<img" in viewer.get(report_url(trace), {"export": "csv"}).text


def test_two_traces_are_compared(viewer, trace, store):
    after = store("after.json", operators("gelu"))
    assert "Choose a trace" in viewer.get("/traces/compare/", {"after": after.pk}).text
    page = viewer.get("/traces/compare/", {"before": trace.pk, "after": after.pk})
    row = page.context["comparison"].apis[0]
    assert (row.api, row.before.count, row.after.count) == ("fused.swiglu", 2, 0)


def test_a_report_opens_with_the_traces_own_versions_and_chip(viewer, trace):
    StoredTrace.objects.update(cann="8.1.RC1", chip="ascend950")
    page = viewer.get(report_url(trace))
    assert ("fused.norm" in apis(page), page.context["chip"]) == (True, "ascend950")


def test_compare_says_which_versions_it_applies_to_the_earlier_trace(viewer, trace, store):
    after = store("after.json", operators("pow mean"))
    StoredTrace.objects.filter(pk=after.pk).update(cann="8.1.RC1")
    said = "The earlier trace ran on CANN 8.0.0. It is compared under the rules for"
    assert said in viewer.get("/traces/compare/", {"before": trace.pk, "after": after.pk}).text
    answer = viewer.get(f"/api/v1/traces/{after.pk}/comparison?before={trace.pk}").json()
    assert answer["notices"][0].startswith(f"{said} CANN 8.1.RC1")


def test_compare_takes_the_earlier_traces_versions_if_the_later_has_none(viewer, trace, store):
    after = store("after.json", operators("pow mean"))
    StoredTrace.objects.filter(pk=after.pk).update(cann="", torch="")
    page = viewer.get("/traces/compare/", {"before": trace.pk, "after": after.pk})
    assert (page.context["after"].versions, page.context["after"].notices) == (VERSIONS, [])


def test_compare_shows_a_bad_version_with_its_form(viewer, trace):
    page = viewer.get("/traces/compare/", {"before": trace.pk, "after": trace.pk, "cann": "1.0"})
    assert ("no rules are" in page.text, 'name="cann"' in page.text) == (True, True)


def test_an_api_name_wraps_between_its_words(viewer, trace):
    assert "<code>fused.<wbr>swiglu</code>" in viewer.get(report_url(trace)).text
