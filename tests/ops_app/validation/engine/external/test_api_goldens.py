from textwrap import dedent

import numpy as np
import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import GIB
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.engine.external.api_goldens import ApiGolden
from ops_app.validation.engine.external.calls import Interpreter, hosts
from ops_app.validation.engine.external.discovery import find_scripts
from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.engine.runner import make_inputs
from tests.ops_app.validation.atk import atk_file, tensor, value

EXECUTOR = """
    import torch, not_installed
    from atk.tasks.api_execute import register
    from atk.tasks.api_execute.base_api import BaseApi
    from atk.tasks.api_execute.aclnn_base_api import AclnnBaseApi

    @register("take")
    class Api(BaseApi):
        def init_by_input_data(self, input_data):
            input_data.kwargs["index"] = (input_data.kwargs["index"].abs() + 1) % 3
            input_data.kwargs["dim"] = 1

        def __call__(self, input_data, with_output=False):
            assert self.device == "cpu"
            return torch.gather(*map(input_data.kwargs.get, ("x", "dim", "index")))

    @register("on_the_device")
    class Api(AclnnBaseApi):
        pass
"""
TTK_SCRIPT = """
    __golden__ = {"aclnn": {"aclnnScale": "golden"}}
    __input__ = {"aclnn": {"aclnnScale": "prepare"}}

    def golden(x, factor, bias=None, offset=1, out=None, **kwargs):
        assert out.shape == (2,) and kwargs["tensor_dtypes"][0] == "float32"
        return x * factor + bias + offset

    def prepare(x, factor, bias, **kwargs):
        bias.zero_()
"""
ADD = [
    tensor(),
    value(None, "fp32", 2, "scalar"),
    value("alpha", "int", 3),
    value("format", "non_param", "ND"),
]


def take(dim):
    inputs = [tensor("x"), value("dim", "int", dim), tensor("index", dtype="int64")]
    return atk_file(inputs, api="Take", api_type="take")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(dedent(text))


@pytest.fixture(scope="module")
def run(tmp_path_factory, torch_python):
    root = tmp_path_factory.mktemp("checkout")
    files = {"add/atk.json": atk_file(ADD), "take/atk.json": take(1), "take/executor.py": EXECUTOR}
    write(root, files | {"scale/golden.py": TTK_SCRIPT})
    checkout = Interpreter(root, str(torch_python), Limits(120, 8 * GIB))
    scripts = {script.op: script for script in find_scripts(root)[0]}

    def inputs_and_golden(text):
        [case] = read_cases(text, "")
        reference = ApiGolden.of(checkout, scripts[case.op])
        inputs = make_inputs(case, reference)
        return *inputs, reference.expect(case, inputs)[0].tensor

    yield inputs_and_golden
    hosts.stop()


@pytest.mark.slow
def test_the_checkout_chooses_the_function_and_not_the_case_file(run):
    x, golden = run(atk_file(ADD, name="torch.sub"))
    np.testing.assert_allclose(golden, x + 6)


@pytest.mark.slow
def test_goldens_are_of_the_inputs_that_the_executor_prepared(run):
    x, index, golden = run(take(1))
    assert index.min() >= 0
    np.testing.assert_array_equal(golden, np.take_along_axis(x, index, 1))


@pytest.mark.slow
def test_an_executor_that_replaces_an_attribute_gives_no_goldens(run):
    with pytest.raises(InputError, match=r"^take/executor.py: .* sets dim to 1, unlike the case"):
        run(take(0))


@pytest.mark.slow
def test_a_ttk_golden_gets_its_arguments_in_the_order_of_the_api(run):
    header = "testcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes\n"
    x, bias, golden = run(header + "a,aclnnScale,\"((2,),(2,),(2,))\",float32,{'factor': 4}")
    assert not bias.any()
    np.testing.assert_allclose(golden, x * 4 + 1)


def test_discovery_leaves_out_what_it_may_not_call(tmp_path):
    files = {
        "os/atk.json": atk_file(ADD, name="os.system"),
        "lost/atk.json": take(1),
        "remote/atk.json": take(1),
        "remote/executor.py": EXECUTOR.replace("not_installed", "urllib.request"),
        "other/settings.json": "[1]",
    }
    write(tmp_path, files)
    scripts, left_out = find_scripts(tmp_path)
    assert scripts == []
    assert sorted(map(str, left_out)) == [
        "lost/atk.json: no script beside it registers take",
        "os/atk.json: os.system is not a function of torch",
        "remote/executor.py:2: uses the network, so it is left out",
    ]
