import json
from textwrap import dedent

import pytest
from django.urls import reverse

from dashboard.jobs.models import Job
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.engine.external.calls import hosts
from ops_app.validation.models import Channel, Result, Run, Suite
from ops_app.validation.suites import save_suite
from ops_app.validation.tasks.notices import NoticeJob

CASES = "testcase_name,op_name,input_shapes,input_dtypes,attributes\n" + "".join(
    f"""{name},softmax,"((4, 70),)","('float16',)",{{'fault': '{name}'}}\n"""
    for name in ("fine", "crash", "raise", "wrong", "last")
)
REFERENCE = """
    import numpy as np
    def softmax(x, fault=""):
        weights = np.exp(x - x.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)
"""
CANDIDATE = """
    import os, time, numpy as np
    def softmax(x, fault=""):
        print("noise")
        if fault == "crash": os.abort()
        if fault == "raise": raise ValueError("no such mode")
        if fault == "hang": time.sleep(600)
        weights = np.exp(np.float32(x))
        x[:] = 0  # the reference must not see this
        gain = 1 + (fault == "wrong") / 50
        return (weights / weights.sum(-1, keepdims=True) * gain).astype(x.dtype)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(dedent(text))

    monkeypatch.chdir(tmp_path)
    for name, text in {"ref.py": REFERENCE, "mine.py": CANDIDATE, "cases.csv": CASES}.items():
        write(name, text)
    yield write
    hosts.stop()


@pytest.fixture
def validate(write, opatlas):
    def validate(*arguments, reference="ref.py:softmax", candidate="mine.py"):
        options = "--reference", reference, "--candidate", candidate, "--json"
        status, out, err = opatlas("validate", *arguments, *options)
        return err if status == 2 else {each["name"]: each for each in json.loads(out)["cases"]}

    return validate


def statuses(results):
    return {name: each["status"] for name, each in results.items()}


def test_a_crash_or_an_exception_is_one_cases_error(validate):
    results = validate("cases.csv")
    assert list(statuses(results).values()) == ["passed", "error", "error", "failed", "passed"]
    assert "function softmax was killed by signal 6" in results["crash"]["message"]
    assert "mine.py:6: ValueError: no such mode" in results["raise"]["message"]
    assert 0 < results["fine"]["candidate_seconds"] < results["fine"]["seconds"]


@pytest.mark.slow
def test_a_hang_is_one_cases_error(validate, write):
    write("cases.csv", CASES.replace("crash", "hang"))
    results = validate("cases.csv", "--timeout", 3)
    assert "limit of 3 s" in results["hang"]["message"]
    assert results["last"]["status"] == "passed"


def test_inputs_replace_the_case_file_and_add_edge_cases(validate, write):
    write("ref.py", REFERENCE.replace("weights = ", "assert x.size > 1; weights = "))
    assert statuses(validate("--input", "4x64:float32")) == {
        "typical": "passed",
        "unaligned": "passed",
        "one_element": "skipped",
        "large_values": "failed",  # it does not subtract the maximum
        "small_values": "passed",
        "subnormal": "passed",
    }


def test_bad_input_names_its_cause(validate, write):
    write("broken.py", "def softmax(:")
    assert "no such file" in validate("cases.csv", candidate="none.py")
    assert "has no function other" in validate("cases.csv", reference="ref.py:other")
    assert "broken.py:1: SyntaxError" in validate("cases.csv", reference="broken.py")
    assert "8x128:float16" in validate("--input", "4by4")
    assert "either CASES.csv or --input" in validate()


def test_files_of_two_folders_keep_their_own_helpers(validate, write):
    for folder, factor in [("a", 2), ("b", 3)]:
        write(f"{folder}/utils.py", f"FACTOR = {factor}")
        write(f"{folder}/op.py", "import utils\ndef scale(x): return x * utils.FACTOR")
    results = validate("--input", "8:float32", reference="a/op.py:scale", candidate="b/op.py")
    assert results["typical"]["status"] == "failed"


@pytest.mark.slow
def test_a_device_gets_only_the_candidates_inputs(validate, write, torch_python):
    """A made-up torch_npu stands in for an NPU: this shows the calls, not a real transfer."""
    write(
        "torch_npu.py",
        """
        import types, torch
        waits, to = [], torch.Tensor.to
        torch.npu = types.SimpleNamespace(synchronize=lambda: waits.append(1))
        def move(tensor, where, *rest):
            if where != "npu": return to(tensor, where, *rest)
            moved = tensor.clone(); moved.on_npu = True
            return moved
        torch.Tensor.to = move
        """,
    )
    write(
        "ref.py", "def softmax(x):\n    assert not hasattr(x, 'on_npu')\n    return x.softmax(-1)"
    )
    write(
        "mine.py",
        """
        import torch, torch_npu
        def softmax(x):
            assert x.on_npu and torch_npu.waits
            return torch.softmax(x.float(), -1).to(x.dtype)
        """,
    )
    results = validate("--input", "4x64:bfloat16", "--python", torch_python, "--device", "npu")
    assert set(statuses(results).values()) == {"passed"}


def test_registered_functions_run_a_suite_and_are_read_again(db, write, opatlas, run, admin_client):
    assert opatlas("references", "add", "softmax", "ref.py").status == 0
    assert opatlas("candidates", "add", "mine", "mine.py:softmax").status == 0
    cases = [each for each in read_cases(CASES, "") if each.name in ("fine", "wrong")]
    suite = save_suite(Suite(), "softmax", cases, None)
    assert run("mine", of=suite).counts == {"passed": 1, "failed": 1, "broken": 1}
    write("mine.py", CANDIDATE.replace("/ 50", "* 0"))
    second = run("mine", of=suite)
    assert second.counts == {"passed": 2, "fixed": 1}
    assert all(each.candidate_seconds > 0 for each in second.results.all())
    assert "The time of the slowest cases" in admin_client.get(second.history_url).text
    assert "ref.py:softmax" in admin_client.get(reverse("validation:setup")).text
    assert opatlas("references", "remove", "softmax").status == 0
    assert run("mine", of=suite).status == "error"


@pytest.mark.parametrize(("factor", "notices"), [(1 + 2**-13.5, 0), (2, 1)])
def test_a_history_that_spans_the_change_of_default_tells_only_of_real_changes(
    db, write, opatlas, run, factor, notices
):
    """The smaller error passed in 0.2.0, and fails now."""
    write("ref.py", "def softmax(x, fault): return x * 1")
    opatlas("references", "add", "softmax", "ref.py")
    opatlas("candidates", "add", "mine", "ref.py")
    cases = read_cases(CASES.replace("float16", "float32"), "")[:1]
    suite = save_suite(Suite(), "softmax", cases, None)
    assert run("mine", of=suite).status == "passed"
    Run.objects.update(has_former_default=True)
    Channel.objects.create(target="team@example.com")
    write("mine.py", f"def softmax(x, fault): return x * {factor}")
    opatlas("candidates", "add", "mine", "mine.py")
    assert run("mine", of=suite).status == "failed"
    assert Job.objects.filter(kind=NoticeJob.name).count() == notices
    assert Result.objects.current().get().trail == ("pf" if notices else "f")
