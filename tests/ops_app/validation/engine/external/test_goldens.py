import math
import sys
from textwrap import dedent

import numpy as np
import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import GIB
from ops_app.validation.engine.candidates import Dumps
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.external import discovery
from ops_app.validation.engine.external.calls import Interpreter, hosts
from ops_app.validation.engine.external.discovery import Target, find_scripts
from ops_app.validation.engine.external.goldens import VendorGolden
from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.engine.runner import make_inputs, run_case, write_case_data
from ops_app.validation.engine.tensors import format_of, to_bytes

HEAD = 'import os, time, numpy as np\n__golden__ = {"kernel": {"op": "golden"}}\n'


@pytest.fixture
def golden(tmp_path):
    def reference(source, seconds=60, **siblings):
        for name, text in {"golden": HEAD + dedent(source), **siblings}.items():
            (tmp_path / f"{name}.py").write_text(dedent(text))
        [script], _ = find_scripts(tmp_path)
        checkout = Interpreter(tmp_path, sys.executable, Limits(seconds, 4 * GIB))
        return VendorGolden(checkout, script)

    yield reference
    hosts.stop()


def case_of(dtype="float32", output=None, **fields):
    return Case("c", "op", (Input(dtype, (2, 4)),), (output or Output(dtype, (2, 4)),), **fields)


def tensors(reference, case):
    inputs = make_inputs(case, reference)
    return inputs, [each and each.tensor for each in reference.expect(case, inputs)]


def test_every_kind_of_dtype_crosses_unchanged(golden):
    reference = golden("def golden(x): print('noise'); return x")
    for dtype in "bfloat16 hifloat8 float8_e8m0 float4_e2m1 int4 uint1 complex32 bool".split():  # noqa: SIM905
        [x], [y] = tensors(reference, case_of(dtype))
        assert (format_of(y.dtype).name, y.shape) == (dtype, (2, 4))
        assert to_bytes(y).tobytes() == to_bytes(x).tobytes()


def test_it_is_called_as_the_vendors_kit_calls_it(golden):
    reference = golden("""
        def golden(xs, axes, bias, *, pair, limit, **kwargs):
            assert (pair, limit, bias) == ((1, [2]), float("inf"), None)
            assert kwargs["input_dtypes"] == (("float16", "float16"), "int32")
            assert (kwargs["short_soc_version"], kwargs["testcase_name"]) == ("Ascend950", "c")
            return np.sum(np.float32(xs[0]) + xs[1], tuple(axes)), "not compared".count("o")
    """)
    inputs = *[Input("float16", (2, 4))] * 2, Input("int32", (1,))
    attributes = {"axes": [1], "pair": (1, [2]), "limit": math.inf}
    case = Case("c", "op", inputs, (Output("float16", (2, 1)),), attributes, input_groups=(2, None))
    (a, b, _), [y] = tensors(reference, case)
    assert np.array_equal(y, (np.float32(a) + b).sum(1, keepdims=True).astype(np.float16))


def test_a_sibling_script_prepares_inputs_from_the_seed(golden):
    prepare = """
        import numpy as np
        __input__ = {"kernel": {"op": "shuffled"}}
        def shuffled(x, **kwargs): return [np.random.permutation(8)]
    """
    reference = golden("def golden(x): return x", input=prepare)
    first, again, other = (tensors(reference, case_of(seed=seed))[0][0] for seed in (0, 0, 1))
    assert sorted(first.flat) == list(range(8))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_dtype_helpers_of_the_vendors_kit_are_there(golden):
    reference = golden("""
        from ttk.utilities import numpy_hifloat8
        def golden(x): return np.full(x.shape, 3, np.float32).astype(numpy_hifloat8())
    """)
    _, [y] = tensors(reference, case_of(output=Output("hifloat8", (2, 4))))
    assert (y.astype(np.float32) == 3).all()


def test_a_fault_costs_one_case(golden):
    reference = golden("""
        def golden(x, fault=""):
            if fault == "crash": os.abort()
            if fault == "raise": raise ValueError("no such mode")
            return {"none": None, "text": "SKIPPED"}.get(fault, x)
    """)
    for fault, message in [
        ("crash", "killed by signal 6"),
        ("raise", r"golden.py:6: ValueError: no such mode"),
        ("none", "returned no tensor"),
        ("text", "no tensor of numbers"),
    ]:
        with pytest.raises(InputError, match=message):
            tensors(reference, case_of(attributes={"fault": fault}))
        [x], [y] = tensors(reference, case_of())
        assert np.array_equal(x, y)


@pytest.mark.slow
def test_a_hang_is_stopped(golden):
    with pytest.raises(InputError, match="limit of 1 s"):
        tensors(golden("def golden(x): time.sleep(600)", seconds=1), case_of())


def test_discovery_runs_nothing_and_names_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_SCRIPT_BYTES", 200)
    spec = 'raise SystemExit\n__spec__ = {"add": AddSpec, "aclnnAdd": "Api", "torch.add": "Api"}'
    sources = {
        "experimental/add/golden.py": spec,
        "math/add/golden.py": spec,
        "broken.py": "__golden__ = {",
        "large.py": "#" * 201,
        "remote.py": HEAD + "def golden():\n    import socket",
    }
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    [script, api], left_out = find_scripts(tmp_path)
    assert (api.op, api.golden.name) == ("aclnnAdd", "Api.golden")
    assert (script.op, script.golden) == ("add", Target("math/add/golden.py", "AddSpec.golden"))
    assert [(each.file, each.line) for each in left_out] == [
        ("broken.py", 1),
        ("large.py", None),
        ("remote.py", 4),
    ]


@pytest.mark.parametrize(
    ("declared", "standard"),
    [("binary_equal", "binary"), ("stat_rel_err", "stat_rel_err"), ("cross_check", "calibrated")],
)
def test_a_spec_classes_own_tolerance_is_used(golden, tmp_path, declared, standard):
    reference = golden(f"""
        __golden__ = {{}}
        __spec__ = {{"op": "Spec"}}
        class Spec:
            tolerance = {{"float32": {{"standard": "{declared}"}}}}
            def golden(x, **kwargs): return x * 2
    """)
    write_case_data(case_of(), reference, tmp_path)
    [file] = (tmp_path / "c").glob("golden_*")
    file.rename(file.with_name("output_0_float32.bin"))
    [output] = run_case(case_of(), reference, Dumps(tmp_path)).outputs
    assert (output.status, output.standard) == ("passed", standard)
