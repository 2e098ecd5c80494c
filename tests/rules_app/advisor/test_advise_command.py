import json
import subprocess
import sys

import pytest

from tests.traces_app.tracing import RULES, operators, shaped, stack, write, write_rank

VERSIONS = ("--cann", "8.0.0", "--torch", "2.1.0")


@pytest.fixture
def advise(opatlas, tmp_path):
    rules = write(tmp_path / "rules.yaml", RULES.encode())
    return lambda *args: opatlas("advise", *args, "--rules", rules)


@pytest.fixture
def trace(tmp_path):
    return write(tmp_path / "t.json", operators("gelu pow mean", args=stack("net.py(3): act")))


def test_json_has_one_finding_for_each_pattern(advise, trace):
    status, out, err = advise(trace, *VERSIONS, "--json")
    assert (status, err) == (0, "")
    assert json.loads(out)["findings"] == [
        {"api": "fused.gelu", "pattern": "gelu", "count": 1, "host_time_us": 2.0}
        | {"device_time_us": None}
    ]


def test_people_get_tables(advise, trace):
    out = advise(trace, *VERSIONS).out
    assert all(text in out for text in ("fused.gelu", "net.py:3 (act)", "8.1.RC1", "fused.norm"))


def test_versions_come_from_the_profiler_unless_given(advise, tmp_path):
    write_rank(tmp_path / "run", 0, operators("pow mean"))
    assert json.loads(advise(tmp_path / "run", "--json").out)["findings"] == []
    newer = advise(tmp_path / "run", "--cann", "8.2.RC1", "--json")
    assert json.loads(newer.out)["findings"][0]["api"] == "fused.norm"
    assert "nearest earlier" in newer.err


def test_assumed_versions_are_pointed_out(advise, trace):
    assert "assumed: CANN 8.1.RC1, torch 2.1.0." in advise(trace).err
    assert "assumed: torch 2.1.0." in advise(trace, "--cann", "8.0.0").err


def test_two_traces_are_compared(advise, trace, tmp_path):
    after = write(tmp_path / "after.json", operators("fast_gelu"))
    assert "1 → 0" in advise(after, "--before", trace, *VERSIONS).out
    comparison = json.loads(advise(after, "--before", trace, *VERSIONS, "--json").out)["comparison"]
    assert comparison["apis"][0]["after"]["count"] == 0


@pytest.mark.parametrize(("cann", "cause"), [("soon", "not a version"), ("5.0.0", "no rules")])
def test_a_bad_version_exits_2(advise, trace, cann, cause):
    status, out, err = advise(trace, "--cann", cann, "--json")
    assert (status, out) == (2, "")
    assert cause in err


def test_the_command_imports_nothing_heavy(trace, tmp_path):
    rules = write(tmp_path / "rules.yaml", RULES.encode())
    command = [sys.executable, "-X", "importtime", "-m", "dashboard", "advise", trace, "--json"]
    run = subprocess.run([*command, "--rules", rules], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"django", "numba", "rich", "scipy"}


@pytest.mark.parametrize("name", ["ascend_trace_view", "bert", "llama", "mixtral"])
def test_real_traces_give_the_expected_counts(opatlas, shared, name):
    file = f"{name}.json.gz"
    rules = shared / "samples" / "timeline_fusion_ops.yaml"
    options = ("--cann", "8.0.RC3", "--torch", "2.1.0", "--rules", rules, "--json")
    findings = json.loads(opatlas("advise", shared / "rules/traces" / file, *options).out)[
        "findings"
    ]
    expected = json.loads((shared / "rules/expected.json").read_text())[file]
    assert sorted((row["api"], row["pattern"], row["count"]) for row in findings) == sorted(
        (row["api"], row["pattern"], row["count"]) for row in expected
    )


def test_ranking_by_a_device_time_that_is_not_there_says_so(advise, trace):
    assert "no device time" in advise(trace, *VERSIONS, "--by", "device").err


@pytest.fixture
def gated(tmp_path):
    events = [shaped(name, 10 * at, "c10::BFloat16") for at, name in enumerate(("silu", "mul"))]
    for column in events[1]["args"].values():
        column *= 2
    return write(tmp_path / "gated.json", events)


def test_people_get_code_to_paste(advise, gated):
    assert "npu_swiglu" not in advise(gated).out
    out = advise(gated, "--built-in").out
    assert "# gate: bfloat16 [2, 3]" in out
    assert "y = torch_npu.npu_swiglu(torch.cat((gate, up), -1), dim=-1)" in out
    assert "No source gives the first CANN version that has torch_npu.npu_swiglu." in out


def test_apis_are_chosen_for_a_chip(advise, gated):
    assert "On Ascend 310P it takes" in advise(gated, "--built-in", "--chip", "310P").out
    status, _, err = advise(gated, "--chip", "h100")
    assert (status, "“h100” is not a chip" in err) == (2, True)


def test_a_file_of_dataflow_rules_is_applied(opatlas, gated, tmp_path):
    text = "dataflow_rules: [{api: ours, forms: [{match: y = silu(a) * b}]}]"
    out = opatlas(
        "advise", gated, "--rules", write(tmp_path / "r.yaml", text.encode()), "--json"
    ).out
    assert [(api["api"], api["count"]) for api in json.loads(out)["apis"]] == [("ours", 1)]
