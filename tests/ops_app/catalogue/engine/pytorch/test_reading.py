import pytest

from dashboard.files.problems import InputError
from ops_app.catalogue.engine.pytorch.layer import Layer, Named, python_name
from ops_app.catalogue.engine.pytorch.planning import Planner
from ops_app.catalogue.engine.pytorch.reading import read_checkout
from tests.ops_app.catalogue.engine.pytorch.checkouts import FUNCTIONS, OP_API, PLUGIN, write

LIST, CODE = "op_plugin/config/op_plugin_functions.yaml", "op_plugin/ops/opapi/Ops.cpp"


def apis(layer, name, version=None, ordinary=True):
    return sorted({step.name for _, step in layer.api_steps(name, version, ordinary)})


def test_a_step_has_its_line_condition_and_feeds(layer):
    _, step = layer.api_steps("aten::mul")[0]
    assert (step.name, step.source) == ("aclnnMuls", type(step.source)("op-plugin", CODE, 4))
    assert step.conditions == ["(dim(other) == 0) && !is_npu(other)"]
    assert step.feeds == [("self",), ("other",), ()]
    assert layer.api_steps("aten::cumsum")[0][1].casts == {0: "int64"}


def test_apis_by_version(layer):
    assert apis(layer, "aten::cumsum", "2.9.1+cpu") == ["aclnnCumsum"]
    assert apis(layer, "aten::cumsum") == ["aclnnCumsumV2"]
    assert apis(layer, "npu::npu_blend", "2.9") == []
    assert apis(layer, "aten::matmul") == ["aclnnMatmul"]
    assert apis(layer, "aten::matmul", ordinary=False) == ["aclnnMatmul", "aclnnMatmulWeightNz"]


def test_backwards_and_retirements(layer):
    blend = layer.calls["npu::npu_blend"]
    assert [(list(b.formulas), b.versions) for b in blend.backwards] == [(["x"], ("2.9", "2.10"))]
    assert blend.retirement.replacement == "torch.lerp"
    old = layer.calls["npu::npu_old"].retirement
    assert (old.replacement, old.source.line) == ("torch.permute", 2)


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("torch.mm", Named("aten::mm")),
        (" aten::add.Tensor ", Named("aten::add", "Tensor")),
        ("torch.ops.aten.mm.default", Named("aten::mm", "")),
        ("Tensor.add_", Named("aten::add_")),
        ("torch.Tensor.half()", Named("aten::to")),
        ("torch.nn.functional.silu", Named("aten::silu")),
        ("F.cross_entropy", Named("aten::cross_entropy_loss")),
        ("torch.linalg.qr", Named("aten::linalg_qr")),
        ("torch_npu.npu_blend", Named("npu::npu_blend")),
        ("NPU::npu_blend", Named("npu::npu_blend")),
        ("npu_blend", Named("npu::npu_blend")),
        ("torch_npu.mm", None),
        ("torch.nothing", None),
    ],
)
def test_names_as_people_type_them(layer, typed, named):
    assert layer.find(typed) == named


def test_python_names_lead_back(layer):
    assert python_name("aten::linear") == "torch.nn.functional.linear"
    assert [n for n in layer.names if layer.find(python_name(n)) != Named(n)] == []


def test_the_calls_that_lead_to_an_api(layer):
    callers = {each.name: each.through for each in layer.callers("aclnnMatmul")}
    assert next(iter(callers)) == "aten::matmul"
    assert callers["aten::linear"] == ("aten::matmul",)
    assert "aten::to" in [each.name for each in layer.callers("aclnnCast")]


def test_what_cannot_be_read_is_named_and_the_rest_goes_in(tmp_path):
    broken = {
        LIST: FUNCTIONS + "  - func: npu_bad(Tensor\n",
        CODE: OP_API.replace("at::Tensor y = at::empty_like(self);", "at::Tensor y = ) 3 ];"),
        "op_plugin/config/deprecated.yaml": "deprecated:\n  - name: [\n",
    }
    checkout = read_checkout(write(tmp_path, PLUGIN | broken))
    places = {(each.file, each.line) for each in checkout.problems}
    assert places == {(LIST, 25), (CODE, 21), ("op_plugin/config/deprecated.yaml", 3)}
    planner = Planner(Layer([checkout]), "ascend910b")
    assert planner.ask(Named("aten::matmul"), {})[0].outcome == "unknown"
    assert planner.ask(Named("aten::mul"), {})[0].outcome == "api"


def test_code_nested_too_deeply_is_a_problem(tmp_path):
    deep = OP_API.replace("return product;", f"return {'(' * 4900}product{')' * 4900};", 1)
    (problem,) = read_checkout(write(tmp_path, PLUGIN | {CODE: deep})).problems
    assert str(problem) == f"{CODE}:9: mul is too long or too deeply nested to follow"


def test_a_file_past_the_parsers_limits_is_named_and_its_calls_are_unknown(tmp_path):
    huge = OP_API.replace("return product;", f"return {'a<' * 300}product;", 1)
    checkout = read_checkout(write(tmp_path, PLUGIN | {CODE: huge}))
    (problem,) = checkout.problems
    assert problem.file == CODE
    assert "a<a<" in huge.splitlines()[problem.line - 1]
    assert str(problem).endswith("a statement has too many operators and brackets")
    planner = Planner(Layer([checkout]), "ascend910b")
    assert planner.ask(Named("aten::mul"), {})[0].outcome == "unknown"


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a checkout"):
        read_checkout(tmp_path)
