import pytest

from rules_app.advisor.engine import ledger, uncovered
from rules_app.advisor.engine.compare import Rate, compare_reports
from rules_app.advisor.engine.findings import advise, compare_rules
from rules_app.advisor.engine.report import Cost, Upgrade
from rules_app.advisor.engine.timeline import timeline
from rules_app.engine.versions import VersionPair
from tests.traces_app.tracing import BOOK, event, launch, operators, read, stack, write, write_rank
from traces_app.engine.reader import read_trace

VERSIONS = VersionPair("8.0.0", "2.1.0")
RULES = BOOK.in_effect(*VERSIONS)


@pytest.fixture
def report_on(tmp_path):
    return lambda events: advise(read(tmp_path, events), BOOK, VERSIONS)


def test_overlapping_patterns_count_each_operator_once(report_on):
    (finding,) = report_on(operators("chunk silu mul silu mul")).findings
    assert finding.patterns == {"(chunk|slice)-silu-mul": Cost(1, 6000), "silu-mul": Cost(2, 8000)}
    assert finding.cost == Cost(2, 10_000)


def test_no_match_spans_two_threads(report_on):
    assert report_on([*operators("silu"), *operators("mul", start=10, tid=2)]).findings == ()


def test_host_and_device_rank_differently(report_on):
    report = report_on([*operators("silu mul gelu"), *launch(0, 90, 1), *launch(20, 100, 50)])
    assert [found.api for found in report.ranked(False)] == ["fused.swiglu", "fused.gelu"]
    assert [found.cost.device for found in report.ranked(True)] == [50_000, 1000]


def test_matches_are_counted_for_each_step(report_on):
    steps = [event(f"ProfilerStep#{n}", 20 * n, 15) for n in (2, 0, 1)]
    report = report_on([*steps, *operators("gelu gelu add add gelu add gelu")])
    assert report.findings[0].per_step == {0: 2, 2: 1}
    assert report.describe_steps(report.findings[0]) == "0–2"


def test_ranks_add_up(tmp_path):
    write_rank(tmp_path, 0, operators("gelu"))
    write_rank(tmp_path, 1, operators("gelu gelu"))
    (finding,) = advise(read_trace(tmp_path), BOOK, VERSIONS).findings
    assert (finding.cost.count, finding.per_rank) == (3, {"0": Cost(1, 2000), "1": Cost(2, 4000)})


def test_call_sites_are_grouped_and_the_costliest_listed(report_on, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_SITES_LISTED", 1)
    events = [
        *operators("silu mul", args=stack("a.py(1): f")),
        *operators("chunk", start=100),
        *operators("silu mul silu mul", start=110, args=stack("b.py(2): g")),
    ]
    (finding,) = report_on(events).findings
    (row,) = finding.sites
    assert (str(row.site.frame), row.cost, row.match) == ("b.py:2", Cost(2, 10_000), 2)
    assert finding.site_count == 2


def test_a_newer_cann_adds_findings_and_covers_them(report_on):
    report = report_on(operators("pow mean gelu " * 3))
    assert report.upgrades == (Upgrade("8.1.RC1", "fused.norm", Cost(3, 12_000)),)
    assert report.uncovered == ()


def test_the_costliest_uncovered_sequences_are_whole_and_disjoint(report_on):
    report = report_on(operators("x mm add gelu " * 4 + "z y gelu " * 3 + "p q gelu " * 2))
    assert [(u.pattern, u.cost) for u in report.uncovered] == [
        ("x-mm-add", Cost(4, 24_000)),
        ("z-y", Cost(3, 12_000)),
    ]


def test_sequences_from_a_sample_are_counted_on_the_whole_trace(report_on, monkeypatch):
    monkeypatch.setattr(uncovered, "STRETCH", 16)
    monkeypatch.setattr(uncovered, "SAMPLED_STRETCHES", 2)
    (found,) = report_on(operators("x mm gelu " * 100)).uncovered
    assert (found.pattern, found.cost.count) == ("x-mm", 100)


def test_what_a_fused_optimizer_replaces_is_covered(report_on):
    events = [event("Optimizer.step#Adam.step", 0, 100), *operators("mul_ add_ " * 5)]
    assert report_on(events).uncovered == ()


def test_a_name_that_no_pattern_can_spell_is_not_proposed(report_on):
    assert report_on(operators("a-b c " * 5)).uncovered == ()


def test_a_timeline_shows_a_match_among_its_neighbours(tmp_path):
    trace = read(tmp_path, [event("ProfilerStep#7", 0, 99), *operators("silu mul a silu mul b")])
    shown = timeline(trace, RULES, "fused.swiglu", 2)
    assert (shown.match_count, shown.step) == (2, 7)
    assert [(op.name, op.start) for op in shown.operators if op.role == "matched"] == [
        ("silu", 0),
        ("mul", 10_000),
    ]
    assert len(shown.operators) == 6
    with pytest.raises(IndexError):
        timeline(trace, RULES, "fused.swiglu", 3)


def test_an_optimizers_timeline_shows_what_ran_inside(tmp_path):
    trace = read(tmp_path, [event("Optimizer.step#Adam.step", 5, 10), *operators("a b c")])
    names = [f"{op.name} {op.role}" for op in timeline(trace, RULES, "fused.Adam", 1).operators]
    assert names == ["a around", "Adam.step matched", "b inside", "c around"]


def test_traces_are_compared_per_step(report_on):
    steps = [event("ProfilerStep#1", 0, 15), event("ProfilerStep#2", 20, 15)]
    before = report_on([*steps, *operators("gelu gelu gelu gelu")])
    after = report_on([steps[0], *operators("fast_gelu")])
    comparison = compare_reports(before, after)
    (row,) = comparison.apis
    assert (row.before, row.after) == (Rate(2, 4000, 0), Rate(0, 0, 0))
    assert (comparison.total.host, comparison.elapsed) == (-2000, (15_000, 15_000))


def test_without_steps_the_whole_trace_is_the_elapsed_time(report_on):
    assert report_on(operators("a b c", start=7)).elapsed == 22_000


def test_rules_are_compared_on_one_trace(tmp_path):
    trace = read(tmp_path, operators("gelu pow mean"))
    old, new = BOOK.in_effect(*VERSIONS), BOOK.in_effect("8.1.RC1", "2.1.0")
    assert compare_rules(trace, old, new) == [("fused.norm", "pow-mean", 0, 1)]
    assert compare_rules(trace, old, None) == [("fused.gelu", "gelu", 1, 0)]


def test_a_report_and_a_comparison_both_count_for_one_step_of_one_rank(tmp_path):
    step = event("ProfilerStep#1", 0, 100)
    for rank, names in enumerate(("gelu gelu", "gelu gelu gelu")):
        write_rank(tmp_path, rank, [step, *operators(names), *operators("gelu", start=500)])
    report = advise(read_trace(tmp_path), BOOK, VERSIONS)
    (finding,) = report.findings
    assert (finding.cost.count, finding.per_step) == (7, {1: 2.5})
    assert report.describe_steps(finding) == "2.5"
    comparison = compare_reports(report, report)
    assert comparison.apis[0].before == comparison.total.before == Rate(2.5, 5000, 0)


def test_a_thread_with_no_calls_in_the_log_is_matched_by_name(tmp_path):
    events = [*operators("gelu"), *operators("aten::x", tid=2)]
    report = advise(read_trace(write(tmp_path / "t.json", events), details=True), BOOK, VERSIONS)
    assert [found.api for found in report.findings] == ["fused.gelu"]
