import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.files.text import MIB
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from rules_app.engine.rules import Entry
from rules_app.engine.writer import write_entries
from rules_app.models import Revision, RuleSet
from tests.rules_app.rule_files import RULES, entry
from tests.support.limits import capped, refusal

JSON = "application/json"
TEAM = "/api/v1/rule-sets/team"


def versions(count):
    return tuple(f"8.{minor}.0" for minor in range(count))


def with_apis(count, patterns="x"):
    return entry(0, "8.0.0", **{f"api{number}": patterns for number in range(count)})


def row(what, entries, cause):
    return pytest.param(entries, cause, marks=refusal("Rules", what), id=cause)


@pytest.fixture
def rule_file(tmp_path):
    def write(text):
        (tmp_path / "team.yaml").write_text(text)
        return tmp_path / "team.yaml"

    return write


@pytest.fixture
def team(imported, rule_file):
    imported(rule_file(RULES))


@refusal("Rules", "Rule file")
def test_a_large_file_is_neither_imported_nor_merged(team, rule_file, engineer):
    path = rule_file(RULES + "#" * 2 * MIB)
    upload = SimpleUploadedFile("team.yaml", path.read_bytes())
    with capped():
        (problem,) = import_paths([path], Batch())["problems"]
        merged = engineer.post(f"{TEAM}/merge", {"file": upload})
    assert "over the limit of 2 MiB" in problem["message"]
    assert "over the limit of 2 MiB" in merged.text
    assert Revision.objects.count() == 1


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        row("A rule set", [Entry(number) for number in range(501)], "500 entries, not 501"),
        row("A rule set", [Entry(0, versions(2000), versions(2000))], "2,000 version pairs"),
        row("A rule set", [with_apis(5001)], "5,000 API rows, not 5,001"),
        row("A rule set", [with_apis(4001, "a b c d e")], "20,000 patterns, not 20,005"),
        row(
            "Name of a rule set or an API", [entry(0, "8.0", **{"a" * 201: "x"})], "200 characters"
        ),
        row("A pattern", [with_apis(1, "a" * 2001)], "at most 2000 characters"),
        row("A pattern", [with_apis(1, "-".join("a" * 41))], "at most 40 steps"),
        row("A pattern", [with_apis(1, "(a){0,101}")], "must be from 1 to 100"),
        row("A version", [entry(0, "8.0.0." + "a" * 55)], "at most 60 characters"),
        row("An entry's id", [Entry(10**9)], "from 0 to 999,999,999"),
    ],
)
def test_a_file_past_a_limit_is_not_imported(db, rule_file, entries, cause):
    path = rule_file(write_entries(entries))
    with capped():
        (problem,) = import_paths([path], Batch())["problems"]
    assert (problem["file"], cause in problem["message"]) == (str(path), True)
    assert not RuleSet.objects.exists()


@refusal("Rules", "Name of a rule set or an API")
def test_a_long_name_makes_no_rule_set(engineer):
    with capped():
        response = engineer.post("/api/v1/rule-sets", {"name": "n" * 201}, JSON)
    assert "at most 200 characters" in response.text
    assert not RuleSet.objects.exists()


@refusal("Rules", "Comment on an edit")
def test_a_long_comment_saves_nothing(team, engineer):
    new = {"revision": 1, "unique_id": 3, "cann": ["9.0"], "torch": ["2.1"], "comment": "c" * 501}
    with capped():
        response = engineer.post(f"{TEAM}/entries", new, JSON)
    assert "at most 500 characters" in response.text
    assert Revision.objects.count() == 1


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        row(
            "A `--peer` export",
            [Entry(0, versions(100), ("2.1.0",)), Entry(1, ("9.0.0",), versions(100))],
            "over 5,000 version pairs",
        ),
        row(
            "A `--peer` export",
            [entry(0, "8.0.0", **{f"api{n}": f"op{n}-(a|b){{10}}" for n in range(5000)})],
            "over 200,000 patterns",
        ),
    ],
)
def test_a_large_export_writes_no_file(opatlas, rule_file, tmp_path, entries, cause):
    path, out = rule_file(write_entries(entries)), tmp_path / "out.yaml"
    with capped():
        result = opatlas("rules", "export", "--peer", "--rules", path, "--out", out)
    assert (result.status, cause in result.err, out.exists()) == (2, True, False)


@refusal("Rules", "Expansions of one pattern in a `--peer` export")
def test_a_pattern_with_too_many_expansions_is_left_out(opatlas, rule_file):
    path = rule_file(write_entries([with_apis(1, "(a|b){100} kept")]))
    with capped():
        result = opatlas("rules", "export", "--peer", "--rules", path)
    assert "cannot match (a|b){100}" in result.err
    assert "- kept" in result.out


@refusal("Rules", "Playground input")
@pytest.mark.parametrize(
    ("operators", "cause"),
    [("a " * 1001, "at most 1,000 operators"), ("a" * 100_001, "at most 100000 characters")],
    ids=["operators", "characters"],
)
def test_the_playground_refuses_a_long_input(team, viewer, operators, cause):
    with capped():
        page = viewer.post("/rules/team/playground/", {"operators": operators})
        answer = viewer.post(f"{TEAM}/playground", {"operators": operators}, JSON)
    assert (cause in page.text, cause in answer.text, answer.status_code) == (True, True, 422)
