import pytest
from django.template import RequestContext, Template
from django.test import Client

from rules_app.engine.loading import parse_rulebook
from rules_app.hooks import find_rules
from rules_app.templatetags.rule_tags import chain
from tests.rules_app.rule_files import FLAWED, RULES, patterns_for

PAGES = ["", "matrix/", "compare/", "playground/", "export/", "history/", "history/1/"]


def shown_rules(response):
    sections = response.context["rules_by_section"]
    return {rule.api: entry.label for _, rules in sections for rule, entry, _ in rules}


def test_the_rules_in_effect_name_their_entry(team, viewer):
    response = viewer.get("/rules/team/", {"cann": "8.0.RC2", "torch": "2.1.0"})
    assert shown_rules(response) == {
        "npu.rms_norm": "8.0.RC1 #1",
        "npu.gelu": "7.0.0 #0",
        "npu.swiglu": "8.0.RC1 #1",
        "npu.FusedAdam": "7.0.0 #0",
    }
    assert "nearest earlier one, CANN 8.0.RC1" in response.text
    assert "/admin/" not in response.text


@pytest.mark.parametrize(("cann", "cause"), [("6.0", "No rules are"), ("new", "is not a version")])
def test_a_version_without_rules_says_why(team, viewer, cann, cause):
    assert cause in viewer.get("/rules/team/", {"cann": cann}).text


def test_both_duplicates_are_shown_and_no_entry_is_lost(imported, write, viewer):
    imported(write(FLAWED))
    response = viewer.get("/rules/", follow=True)
    assert "share an id" in response.text
    assert "both claim CANN 8.1.RC1" in response.text
    assert len(response.context["tree"]) == 4
    assert shown_rules(viewer.get("/rules/rules/?entry=2")) == {"b": "8.0.0 #3"}


def test_a_pattern_is_drawn_with_its_optional_and_repeated_steps():
    drawn = chain("(a|b){0,1}-*-(c){1,3}")
    assert '<span class="step optional">a | b <small>0–1</small></span>' in drawn
    assert '<span class="step repeated">c <small>1–3</small></span>' in drawn


def test_rule_sets_are_filtered_by_name(team, viewer, imported, write):
    imported(write(FLAWED, "vendor.yaml"))
    assert len(viewer.get("/rule-sets/?q=VEND").context["table"].rows) == 1
    assert viewer.get("/api/v1/rule-sets?q=VEND").json()["items"][0]["slug"] == "vendor"


def test_the_matrix_exports_as_csv(team, viewer):
    assert "aten,npu.gelu,added,kept,dropped" in viewer.get("/rules/team/matrix/?export=csv").text


def test_versions_compare_within_a_set_and_between_sets(team, viewer, imported, write):
    def kinds(**query):
        return {d.api: d.kind for d in viewer.get("/rules/team/compare/", query).context["diffs"]}

    imported(write(RULES.replace("Adam.step", "AdamW.step"), "other.yaml"))
    assert kinds() == {"npu.gelu": "dropped"}
    assert kinds(to_set="other") == {"npu.FusedAdam": "changed"}


def test_the_playground_lights_matches_and_keeps_its_state_in_the_url(team, viewer):
    typed = {"operators": "add chunk silu mul", "pattern": "add-*"}
    response = viewer.post("/rules/team/playground/", typed)
    lit = [numbers for _, numbers in response.context["operators"]]
    assert lit == [[1], [1, 2], [2], [2]]
    assert viewer.get(response["HX-Replace-Url"]).context["hits"] == response.context["hits"]


def test_the_playground_goes_on_past_a_bad_pattern(team, viewer):
    response = viewer.post("/rules/team/playground/", {"operators": "Adam.step", "pattern": "(a"})
    assert "step 1" in response.text
    assert len(response.context["hits"]) == 1


def test_the_export_page_leads_to_a_file_and_the_command_for_it(team, viewer):
    query = {"cann": "7.0.0", "torch": "2.9", "as_cann": "8.0.RC2"}
    assert "--cann_version 8.0.RC2" in viewer.get("/rules/team/export/", query).text
    download = viewer.get("/rules/team/export/", query | {"format": "peer"})
    assert "timeline_fusion_ops.yaml" in download["Content-Disposition"]
    assert "npu.swiglu" not in patterns_for(parse_rulebook(download.text, ""), "8.0.RC2")
    assert viewer.get("/rules/team/export/?format=peer&cann=7.0.0").status_code == 422


@pytest.mark.parametrize("page", PAGES)
def test_markup_stays_text(imported, write, engineer, page):
    imported(write(RULES.replace("npu.", "<i>").replace("mean", "<i>"), "<i>.yaml"))
    response = engineer.get(f"/rules/i/{page}")
    assert response.status_code == 200
    assert "<i>" not in response.text


@pytest.mark.parametrize("page", PAGES)
def test_an_empty_rule_set_has_every_page(engineer, page):
    engineer.post("/admin/rules_app/ruleset/add/", {"name": "Empty"})
    assert engineer.get(f"/rules/empty/{page}").status_code == 200


def test_queries_do_not_grow_with_entries(imported, write, engineer, django_assert_max_num_queries):
    item = "- {{cann_version: 8.{0}.0, torch_version: 2.1.0, unique_id: {0}}}\n"
    for name in "abcdefghij":
        imported(write("".join(map(item.format, range(30))), f"{name}.yaml"))
    pages = [f"/rules/a/{page}" for page in PAGES]
    for url in (*pages, "/rule-sets/", "/admin/rules_app/ruleentry/"):
        with django_assert_max_num_queries(10):
            assert engineer.get(url).status_code == 200


def test_strangers_may_read_rules_but_not_who_changed_them(team, settings):
    settings.OPATLAS_PUBLIC_READ = True
    statuses = [Client().get(f"/rules/team/{page}").status_code for page in PAGES]
    assert statuses == [200] * 5 + [302] * 2
    assert "command line" not in Client().get("/rule-sets/").text


@pytest.mark.parametrize("query", ["RmsNorm", "square-mean"])
def test_search_finds_a_rule_by_api_or_pattern(team, viewer, query):
    assert '#npurms_norm"' in viewer.get("/search/", {"q": query}).text


def test_an_operators_page_lists_its_rules(team, viewer, rf):
    request = rf.get("/")
    request.user = viewer.user
    page = Template('{% panels "operator" name="SwiGlu" chip="" %}')
    panel = page.render(RequestContext(request))
    assert "since CANN 8.0.RC1" in panel
    assert "matched by name" in panel


def test_the_export_page_starts_from_the_latest_release(team, viewer):
    assert "format=peer&amp;cann=8.0.0&amp;torch=2.1.0" in viewer.get("/rules/team/export/").text
    assert "--cann_version" not in viewer.get("/rules/team/export/?cann=&torch=").text


def test_search_gives_an_api_once_as_its_last_entry_has_it(team):
    (hit,) = find_rules("rms_norm", 10)
    assert (hit.title, hit.url) == ("npu.rms_norm", "/rules/team/?entry=1#npurms_norm")
