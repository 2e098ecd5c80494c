import random

import numpy as np
import pytest

from dashboard.phrases import say
from rules_app.advisor.engine import occurrences
from rules_app.advisor.engine.findings import advise, count_blocks
from rules_app.advisor.engine.options import Options
from rules_app.advisor.engine.report import Cost
from rules_app.advisor.engine.summary import report_json
from rules_app.advisor.engine.timeline import timeline
from rules_app.engine.dataflow.loading import parse_dataflow_rules
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Change, Entry
from rules_app.engine.versions import VersionPair
from tests.rules_app.advisor.programs import (
    Program,
    attention_weights,
    decoder_layer,
    rms_norm,
    rotary,
)
from tests.traces_app.tracing import event, shaped, write
from traces_app.engine.details import BACKWARD
from traces_app.engine.reader import read_trace

VERSIONS = VersionPair("8.0.0", "2.1.0")
HEADS, ANGLES = (2, 4, 8, 16), (1, 1, 8, 16)
LAYER = {"rms_norm": 1, "add_rms_norm": 1, "rotary_mul": 2, "fusion_attention": 1, "swiglu": 1}


@pytest.fixture
def p():
    return Program()


def report_on(trace, patterns=None, **options):
    changes = tuple(Change("aten", "add", api, (text,)) for api, text in (patterns or {}).items())
    book = Rulebook([Entry(1, ("8.0.0",), ("2.1.0",), changes=changes)] if changes else [])
    return advise(trace, book, VERSIONS, options=Options(**options))


def counts(report):
    return {f.api.removeprefix("torch_npu.npu_"): f.cost.count for f in report.findings}


def reasons(report):
    return [str(refuted.reason) for refuted in report.refuted]


def replacement(report):
    (finding,) = report.findings
    return finding.blocks[0].replacement


def test_a_recorded_block_is_confirmed_with_its_line_and_arguments(p):
    p.line = 7
    rms_norm(p.tensor(), p.tensor((64,)))
    (api,) = report_json(report_on(p.recorded()))["apis"]
    (block,) = api["blocks"]
    assert (api["certainty"], api["cann"], api["host_time_us"]) == ("confirmed", None, 6)
    assert block["call_site"]["line"] == 7
    assert block["replacement"]["code"] == "y = torch_npu.npu_rms_norm(x, weight, epsilon=1e-06)[0]"
    assert [each["shape"] for each in block["replacement"]["operands"]] == [(2, 8, 64), (64,)]


def test_a_profiled_block_is_likely_and_its_numbers_are_not_made_up(p):
    rms_norm(p.tensor(), p.tensor((64,)))
    report = report_on(p.profiled())
    assert (report.findings[0].certainty, report.evidence) == ("likely", "shapes")
    assert "epsilon=eps" in replacement(report).code
    assert "does not give eps" in str(replacement(report).notes[0])


@pytest.mark.parametrize(
    "trace",
    [Program.recorded, Program.profiled, lambda p: p.profiled(False), Program.names_only],
    ids=["recorded", "profiled", "no values", "names"],
)
def test_each_block_of_a_layer_is_advised_once(p, trace):
    decoder_layer(p.tensor())
    found = counts(report_on(trace(p)))
    assert found == LAYER


@pytest.mark.parametrize(
    "norm",
    [
        lambda x, w: w * (x / (1e-6 + (x * x).reduce()).call("sqrt")),
        lambda x, w: (x * w) * (x.call("square").reduce("sum") / 64 + 1e-6).call("pow", -0.5),
        lambda x, w: x * (x.to_float().call("pow", 2).reduce(axis=2) + 1e-6).call("rsqrt") * w,
        lambda x, w: rms_norm(x * 8.0, w),
        lambda x, w: x * (((x * x).reduce() + 1e-6).call("sqrt").call("reciprocal") * 1.0) * w,
    ],
)
def test_spellings_of_one_formula_match_one_rule(p, norm):
    norm(p.tensor(), p.tensor((64,)))
    assert "npu_rms_norm(x, weight, epsilon=eps)" in replacement(report_on(p.profiled())).code
    assert "npu_rms_norm(x, weight, epsilon=1e-06)" in replacement(report_on(p.recorded())).code


@pytest.mark.parametrize("trace", [Program.recorded, Program.profiled])
@pytest.mark.parametrize(
    "decoy",
    [
        lambda t: rms_norm(t(), t((64,)), axis=1),
        lambda t: (x := t()) * (x.call("pow", 2).reduce("sum") + 1e-6).call("rsqrt"),
        lambda t: rms_norm((x := t()) - x.reduce(), t((64,))),
        lambda t: attention_weights(t(HEADS), t(HEADS), axis=-2) @ t(HEADS),
        lambda t: attention_weights(t(HEADS), t(HEADS), lambda s: s.call("tanh")) @ t(HEADS),
        lambda t: t().call("gelu", "none") * 0.5,
        lambda t: t().call("silu") * t((2, 8, 1)),
    ],
    ids=["axis", "L2", "LayerNorm", "queries", "capped", "constant", "broadcast"],
)
def test_other_mathematics_is_not_advised(p, decoy, trace):
    decoy(p.tensor)
    assert report_on(trace(p)).findings == ()


@pytest.mark.parametrize(
    "decoy",
    [
        lambda t: rotary(t(HEADS), t(ANGLES), t(ANGLES), is_swapped=False),
        lambda t: t() * (t().call("pow", 2).reduce() + 1e-6).call("rsqrt"),
        lambda t: t() * t().call("sigmoid") * t(),
    ],
)
def test_dataflow_tells_apart_what_shapes_cannot(p, decoy):
    decoy(p.tensor)
    assert report_on(p.recorded()).findings == ()


@pytest.mark.parametrize("trace", [Program.recorded, Program.profiled])
def test_an_intermediate_that_is_used_again_refutes_its_block(p, trace):
    weights = attention_weights(p.tensor(HEADS), p.tensor(HEADS))
    weights @ p.tensor(HEADS)
    weights.call("log")
    report = report_on(trace(p))
    assert report.findings == ()
    assert reasons(report) == [
        "Other code uses the result of softmax, which the API does not give."
    ]


def test_neither_autograd_nor_a_use_of_its_shape_is_a_use_of_an_intermediate(p):
    activated = p.tensor().call("silu")
    activated * p.tensor()
    activated.call("zeros_like")
    p.phase = BACKWARD
    activated * p.tensor()
    assert counts(report_on(p.recorded())) == {"swiglu": 1}


def test_an_api_with_no_backward_gives_way_where_gradients_flow(p):
    rms_norm(p.tensor() + p.tensor(), p.tensor((64,), requires_grad=True))
    report = report_on(p.recorded())
    (objection,) = replacement(report).passed_over
    assert (counts(report), objection.api) == ({"rms_norm": 1}, "torch_npu.npu_add_rms_norm")
    assert "no backward" in str(objection.reason)


def test_a_profile_with_a_backward_pass_needs_backwards(p):
    y = rms_norm(p.tensor() + p.tensor(), p.tensor((64,)))
    p.phase = BACKWARD
    y * y
    assert counts(report_on(p.profiled())) == {"rms_norm": 1}


@pytest.mark.parametrize(
    ("dtype", "options", "reason"),
    [
        ("DT_DOUBLE", {}, "It takes float32, bfloat16, float16, not float64."),
        ("DT_BF16", {"chip": "310P3"}, "On Ascend 310P it takes float32, float16, not bfloat16."),
        ("DT_FLOAT", {"chip": "310B"}, "Ascend 310B does not have it."),
        ("DT_FLOAT", {"objection": lambda *_: say("It is being retired.")}, "It is being retired."),
    ],
)
def test_what_the_chip_does_not_take_is_refuted(p, dtype, options, reason):
    rms_norm(p.tensor(dtype=dtype), p.tensor((64,), dtype))
    report = report_on(p.recorded(), **options)
    assert (report.findings, reasons(report)) == ((), [reason])


def test_a_limit_of_the_api_is_named(p):
    rotary(p.tensor((1, 1, 8, 1024)), p.tensor((1, 1, 8, 1024)), p.tensor((1, 1, 8, 1024)))
    assert reasons(report_on(p.recorded())) == ["It needs x.shape[-1] < 896."]


@pytest.mark.parametrize(
    ("api", "pattern", "reason"),
    [
        ("torch.addmm", "mul-mul-add", "The names match, but"),
        ("torch_npu.npu_confusion_transpose", "mul-add", "It is being retired."),
        ("ours.fused", "mul-mul", "do not take each other's results"),
    ],
)
def test_a_refuted_match_of_a_name_pattern_stays_in_findings(p, api, pattern, reason):
    p.tensor() * p.tensor() + p.tensor() * p.tensor()
    summary = report_json(report_on(p.recorded(), {api: pattern}))
    assert [(each["api"], each["count"]) for each in summary["findings"]] == [(api, 1)]
    assert summary["apis"] == []
    assert reason in summary["refuted"][0]["reason"]


def test_a_name_pattern_and_a_dataflow_rule_advise_one_block_once(p):
    rms_norm(p.tensor(), p.tensor((64,)))
    report = report_on(p.recorded(), {"torch_npu.npu_rms_norm": "rsqrt-mul", "ours": "pow-mean"})
    assert counts(report) == {"rms_norm": 1}
    assert reasons(report) == ["These operators are advised as torch_npu.npu_rms_norm."]


def test_beside_a_rule_file_the_built_in_rules_only_judge(p):
    decoder_layer(p.tensor())
    report = report_on(p.recorded(), {"torch_npu.npu_rms_norm": "rsqrt-mul"}, built_in=False)
    assert (counts(report), report.findings[0].certainty) == ({"rms_norm": 2}, "confirmed")


def test_a_teams_rule_comes_first_and_needs_no_python(p):
    (rule,) = parse_dataflow_rules(
        "dataflow_rules:\n- api: ours.scaled_glu\n"
        "  forms: {match: y = a.silu() * b * s, numbers: s, replace: 'y = f(a, b, s)'}",
        "",
    )
    p.tensor() * (p.tensor().call("silu") / 4)
    report = report_on(p.recorded(), rules=(rule,))
    assert (counts(report), replacement(report).code) == (
        {"ours.scaled_glu": 1},
        "y = f(a, b, 0.25)",
    )
    assert count_blocks(p.recorded(), [rule]) == {"ours.scaled_glu": 1}


def test_a_teams_rule_with_no_forms_switches_a_built_in_one_off(p):
    p.tensor().call("silu") * p.tensor()
    (rule,) = parse_dataflow_rules("dataflow_rules: [api: torch_npu.npu_swiglu]", "")
    assert report_on(p.recorded(), rules=(rule,)).findings == ()


@pytest.mark.parametrize("trace", [Program.recorded, Program.profiled])
def test_repeated_layers_are_matched_once_and_counted_each(p, trace, monkeypatch):
    x, searched = p.tensor(), []
    for p.line in range(1, 61):
        x = decoder_layer(x)
    search = occurrences.Search
    monkeypatch.setattr(occurrences, "Search", lambda g, *a: searched.append(g) or search(g, *a))
    report = report_on(trace(p))
    assert counts(report) == {api: 60 * count for api, count in LAYER.items()}
    assert {finding.site_count for finding in report.findings} == {60}
    assert sum(len(graph.outputs) for graph in searched) < report.total.count / 4


def test_equal_calls_that_are_wired_differently_are_not_taken_for_repeats(p):
    chance = random.Random(1)
    swaps = [chance.random() < 0.9 for _ in range(150)]
    for is_swapped in swaps:
        rotary(p.tensor(HEADS), p.tensor(ANGLES), p.tensor(ANGLES), is_swapped)
    assert counts(report_on(p.recorded())) == {"rotary_mul": sum(swaps)}


def test_a_timeline_shows_what_ran_between_a_blocks_calls(p):
    p.tensor().call("silu") * p.tensor().call("cos")
    shown = timeline(p.recorded(), None, "torch_npu.npu_swiglu", 1)
    assert [each.role for each in shown.operators] == ["matched", "around", "matched"]


def test_synchronisations_are_listed_by_line(p):
    for p.line in (1, 2, 2):
        p.tensor().call("item")
    p.line = 3
    p.tensor().call("to", None, device="cpu").call("item")
    found = report_on(p.recorded()).synchronisations
    assert {(each.operator, each.site.frame.line, each.cost) for each in found} == {
        ("item", 1, Cost(1, 1000)),
        ("item", 2, Cost(2, 2000)),
        ("copy to the CPU", 3, Cost(1, 1000)),
    }


def test_views_and_autograd_are_not_uncovered(p):
    for p.phase in np.repeat([0, BACKWARD], 4):
        p.tensor().call("view", (2, 8, 64)).call("t").call("view", (2, 8, 64))
        if p.phase == BACKWARD:
            p.tensor().call("cos").call("sin")
    assert report_on(p.recorded()).uncovered == ()


@pytest.mark.parametrize(
    ("dtype", "advised", "refuted"),
    [("float", ["torch_npu.optim.NpuFusedAdamW"], []), ("c10::BFloat16", [], ["not bfloat16."])],
)
def test_a_fused_optimizer_is_judged_by_its_parameters(tmp_path, dtype, advised, refuted):
    step = event("Optimizer.step#AdamW.step", 0, 100)
    report = report_on(
        read_trace(write(tmp_path / "t.json", [step, shaped("mul_", 5, dtype)]), details=True)
    )
    assert [finding.api for finding in report.findings] == advised
    assert [reason[-13:] for reason in reasons(report)] == refuted


@pytest.mark.parametrize("trace", [Program.recorded, Program.profiled])
def test_calls_whose_arguments_do_not_fit_are_passed_over(p, trace):
    x = p.tensor()
    (x * x).call("sum", (9,), True, None).call("rsqrt") * x
    (x @ x.call("permute")).call("softmax", -1).call("dropout", [x, x], True) @ x
    p.tensor().call("silu") * p.tensor()
    assert counts(report_on(trace(p)))["swiglu"] == 1


@pytest.mark.parametrize(
    ("chip", "width", "count"), [("310p", 64, 0), ("310p", 128, 1), ("910b", 64, 1), ("", 64, 1)]
)
def test_a_limit_may_hold_on_some_chips_only(p, chip, width, count):
    shapes = (2, 4, 8, width), (1, 1, 8, width), (1, 1, 8, width)
    rotary(*(p.tensor(shape, "DT_FLOAT16") for shape in shapes))
    report = report_on(p.recorded(), chip=chip)
    assert counts(report).get("rotary_mul", 0) == count
    assert any("== 128" in reason for reason in reasons(report)) is not bool(count)
