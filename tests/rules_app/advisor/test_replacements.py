"""Each built-in form's code gives the original's result. The API is a formula, not a device."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from rules_app.advisor.engine.findings import weigh
from rules_app.advisor.engine.options import Options
from rules_app.advisor.engine.scanner import Scanner
from rules_app.engine.dataflow.loading import built_in_rules
from rules_app.engine.rules import Rule, RulesInEffect
from traces_app.engine.launcher import record_program
from traces_app.engine.reader import read_trace

HERE = Path(__file__).parent
# The rules that only check need a name pattern to have matched.
NAMES = {
    "torch.addmm": "matmul-add",
    "torch_npu.npu_group_norm_silu": "group_norm-silu",
    "torch_npu.npu_scaled_masked_softmax": "mul-masked_fill-softmax",
}


@pytest.mark.slow
def test_every_form_gives_the_originals_result(torch_python, tmp_path):
    path = tmp_path / "run.jsonl.gz"
    assert (
        record_program([str(torch_python), str(HERE / "originals.py")], path, 0, None).status == 0
    )
    trace = read_trace(path, details=True)
    named = {"aten": {api: Rule("aten", api, (pattern,)) for api, pattern in NAMES.items()}}
    ledger = weigh(Scanner(trace), RulesInEffect(None, None, 0, named), Options())

    codes, forms = {}, defaultdict(set)
    for number, site in zip(ledger.columns["verdict"], ledger.columns["site"], strict=True):
        verdict, case = ledger.verdicts[number], trace.sites[site].frame.function
        if not verdict.refusal:
            assert verdict.is_confirmed, case
            case = verdict.api.partition("NpuFused")[2] or case.replace("<lambda>", "clipped")
            codes[case] = verdict.replacement.code
            forms[verdict.api].add(verdict.filling and verdict.filling.form)

    command = [torch_python, "-B", HERE / "formulas.py"]
    checked = subprocess.run(command, input=json.dumps(codes), capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert json.loads(checked.stdout) == {}
    expected = {rule.api: len(rule.forms) for rule in built_in_rules() if rule.forms}
    assert {api: len(its) for api, its in forms.items()} == expected
