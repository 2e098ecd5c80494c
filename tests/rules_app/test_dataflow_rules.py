import json

import pytest
from django.urls import reverse

from rules_app.models import RuleSet
from tests.rules_app.rule_files import RULES

FILE = """\
dataflow_rules:
  - api: my.square_add
    forms:
      - match: y = x * x + b
        replace: y = my.square_add(x, b)
"""
EDITED = FILE.replace("(x, b)", "(x, bias=b)")
OTHER = FILE.replace("square_add", "other")
BOTH = FILE + OTHER.partition("\n")[2]


def stored():
    rules = RuleSet.objects.default().head.dataflow_rules
    return [rule.forms[0].replace.removeprefix("y = ") for rule in rules]


@pytest.fixture
def editor(team):
    return reverse("admin:rules_app_ruleset_dataflow", args=[team.pk])


def save(client, editor, text, revision):
    return client.post(editor, {"text": text, "revision": revision, "_save": "1"})


def test_a_rule_is_previewed_saved_exported_and_reverted(engineer, editor):
    preview = engineer.post(editor, {"text": FILE, "revision": 1, "_preview": "1"}).text
    assert "<ins>+api: my.square_add</ins>" in preview
    assert stored() == []
    page = engineer.get(save(engineer, editor, FILE, 1).url).text
    assert "your own" in page
    export = engineer.get("/rules/team/dataflow/?export=yaml").text
    assert save(engineer, editor, export, 2).status_code == 302
    assert (stored(), RuleSet.objects.get().head.number) == (["my.square_add(x, b)"], 2)
    engineer.post("/rules/team/history/2/revert/")
    assert stored() == []


def test_a_revert_keeps_later_rules_and_stops_at_a_later_edit(engineer, editor):
    for number, text in enumerate((FILE, BOTH, BOTH.replace("other(x, b)", "other(b, x)")), 1):
        save(engineer, editor, text, number)
    assert engineer.post("/rules/team/history/3/revert/").status_code == 422
    engineer.post("/rules/team/history/2/revert/")
    assert stored() == ["my.other(b, x)"]


def test_a_bad_rule_is_refused_at_its_line_and_the_text_stays(engineer, editor):
    page = save(engineer, editor, FILE.replace("x * x + b", "x * * b"), 1).text
    assert "dataflow_rules.yaml:4" in page
    assert "x * * b" in page
    assert stored() == []


def test_an_old_form_does_not_undo_a_colleagues_rule(engineer, admin, editor):
    save(admin, editor, OTHER, 1)
    assert "admin changed the rules meanwhile" in save(engineer, editor, FILE, 1).text
    body = json.dumps({"text": FILE, "revision": 1})
    assert (
        engineer.put("/api/v1/rule-sets/team/dataflow", body, "application/json").status_code == 409
    )
    assert stored() == ["my.other(x, b)"]


def test_a_built_in_rule_can_be_copied(engineer, editor):
    assert (
        "api: torch_npu.npu_rms_norm" in engineer.get(f"{editor}?api=torch_npu.npu_rms_norm").text
    )


def test_its_own_path_updates_and_another_asks(opatlas, imported, team, write):
    imported(write(FILE, "mine.yaml"))
    assert imported(write(EDITED, "mine.yaml"))["items"][0]["updated"] == ["my.square_add"]
    assert opatlas("import", write(FILE, "theirs.yaml")).status == 2
    assert stored() == ["my.square_add(x, bias=b)"]


def test_its_own_path_asks_after_an_edit_on_the_page(opatlas, imported, engineer, editor, write):
    imported(path := write(FILE, "mine.yaml"))
    save(engineer, editor, EDITED, 2)
    assert opatlas("import", path).status == 2
    assert stored() == ["my.square_add(x, bias=b)"]


def test_they_stay_in_effect_when_the_first_rule_file_becomes_the_default(imported, write):
    imported(write(FILE, "mine.yaml"))
    imported(write(RULES, "vendor.yaml"))
    assert (RuleSet.objects.default().name, stored()) == ("vendor", ["my.square_add(x, b)"])
