import pytest

from ops_app.catalogue.engine.aclnn.promotion import can_cast, promote
from ops_app.catalogue.engine.aclnn.values import Launch, Place
from tests.ops_app.catalogue.engine.aclnn.sources import FAIL, ask, read_api

WRAPPER = "math/kernel/op_api/kernel.cpp"
SIGNATURE = "const aclTensor* Demo(const aclTensor* x, aclOpExecutor* executor)"
INCLUDE = '#include "math/kernel/op_api/kernel.h"'
WORK = "CHECK_RET(l0op::Demo(self, e.get()) != nullptr, ACLNN_ERR_INNER_NULLPTR);"
WITH_SCALAR = "const aclTensor* self, const aclScalar* other, aclTensor* out"


def with_wrapper(folder, on_core="x->GetDataType() == DT_FLOAT", work=WORK, more=None, **options):
    files = {
        "math/kernel/op_api/kernel.h": f"namespace l0op {{ {SIGNATURE}; }}",
        WRAPPER: f"""namespace l0op {{\n{SIGNATURE} {{
            if (x->GetDataType() == DT_BOOL) {{ OP_LOGE(1, "no"); return nullptr; }}
            if ({on_core}) {{
                ADD_TO_LAUNCHER_LIST_AICORE(DemoV2, OP_INPUT(x));
            }} else {{
                ADD_TO_LAUNCHER_LIST_AICPU(Demo, OP_ATTR_NAMES(), OP_INPUT(x));
            }}
            return x;
        }} }}""",
    }
    return read_api(folder, "", INCLUDE, files | (more or {}), work=work, **options)


def test_the_wrapper_in_another_file_chooses_the_core(tmp_path):
    api = with_wrapper(tmp_path)
    fast, slow = ask(api, self="float32"), ask(api, self="float64")
    assert (fast.core, slow.core) == ("ai_core", "ai_cpu")
    assert fast.launches == (Launch("DemoV2", "ai_core", Place(WRAPPER, 5), Place(WRAPPER, 4)),)
    assert slow.launches == (Launch("Demo", "ai_cpu", Place(WRAPPER, 7), Place(WRAPPER, 4)),)


def test_the_core_is_that_of_the_dtype_after_a_cast(tmp_path):
    api = with_wrapper(tmp_path, work=f"self = l0op::Cast(self, DT_FLOAT, e.get()); {WORK}")
    result = ask(api, self="float64")
    assert (result.core, result.kernel_dtypes) == ("ai_core", {"DemoV2": "DT_FLOAT"})


def test_a_kernels_dtype_is_left_out_where_shapes_decide(tmp_path):
    cast = "if (self->GetViewShape().GetDimNum() > 1) self = l0op::Cast(self, DT_FLOAT, e.get());"
    api = with_wrapper(tmp_path, "true", f"{cast} {WORK}")
    assert ask(api, self="float32").kernel_dtypes == {"DemoV2": "DT_FLOAT"}
    assert ask(api, self="float16").kernel_dtypes == {}


def test_no_core_is_named_where_shapes_decide(tmp_path):
    result = ask(with_wrapper(tmp_path, "x->GetViewShape().GetDimNum() < 5"), self="half")
    assert (result.accepts, result.core, len(result.launches)) == (True, None, 2)


def test_a_scalar_that_is_left_out_is_a_number_as_pytorch_passes_it(tmp_path):
    promoted = "PromoteType(self->GetDataType(), other->GetDataType())"
    work = f"self = l0op::Cast(self, {promoted}, e.get()); {WORK}"
    api = with_wrapper(tmp_path, work=work, parameters=WITH_SCALAR)
    assert ask(api, self="int8").dtypes["other"] == "DT_INT64"
    either = ask(api, self="float32")
    assert (either.dtypes["other"], either.core, len(either.launches)) == ("DT_DOUBLE", None, 2)
    assert ask(api, self="float32", other="int64").core == "ai_core"
    assert ask(api, self="float32", other="float64").core == "ai_cpu"


@pytest.mark.parametrize(
    ("taken", "chosen"), [("DT_FLOAT16, DT_DOUBLE", "DT_DOUBLE"), ("DT_FLOAT", "DT_FLOAT")]
)
def test_a_scalar_has_another_dtype_only_if_no_such_number_works(tmp_path, taken, chosen):
    listed = f"static const std::initializer_list<DataType> TAKEN = {{{taken}}};"
    check = f"OP_CHECK_DTYPE_NOT_SUPPORT(other, TAKEN, {FAIL});"
    api = read_api(tmp_path, check, listed, parameters=WITH_SCALAR)
    for dtype in ("float16", "int32"):
        assert ask(api, self=dtype).dtypes["other"] == chosen


def test_a_tensor_does_not_take_the_dtype_of_a_scalar(tmp_path):
    result = ask(with_wrapper(tmp_path, parameters=WITH_SCALAR), other="float64")
    assert (result.dtypes["self"], result.core) == ("DT_FLOAT", "ai_core")


def test_the_targets_of_a_function_pointer_launch_in_a_fixed_order(tmp_path):
    names = "ABCDE"
    before = " ".join(
        f"void Run{n}(const aclTensor* x) {{ ADD_TO_LAUNCHER_LIST_AICORE({n}, OP_INPUT(x)); }}"
        for n in names
    )
    choices = " ".join(f"if (self->GetViewShape().GetDimNum() > 1) run = Run{n};" for n in "EBDC")
    api = read_api(tmp_path, f"auto run = RunA; {choices}", before, work="run(self);")
    assert [each.kernel for each in api.launches] == list(names)


def test_a_wrappers_refusal_is_told_apart_from_the_apis_own(tmp_path):
    result = ask(with_wrapper(tmp_path), self="bool")
    assert (result.accepts, result.refusal.place) == (True, Place(WRAPPER, 3))


@pytest.mark.parametrize(
    "folder", ["common/stub/op_api", "third_party/op_api", "experimental/op_api"]
)
def test_a_kernel_of_another_repository_has_no_core_whatever_stands_in_for_it(tmp_path, folder):
    stub = {f"{folder}/stubs.cpp": f"namespace l0op {{\n{SIGNATURE} {{ return nullptr; }} }}"}
    result = ask(read_api(tmp_path, "", files=stub, work=WORK), self="half")
    assert (result.accepts, result.refusal, result.core) == (True, None, None)
    assert [(each.kernel, each.core) for each in result.launches] == [("Demo", None)]


def test_promotion_and_casting():
    assert promote("DT_INT64", "DT_FLOAT16") == "DT_FLOAT16"
    assert promote("DT_COMPLEX64", "DT_DOUBLE") == "DT_COMPLEX128"
    assert promote("DT_UINT32", "DT_INT64") == promote("DT_HIFLOAT8", "DT_FLOAT") == "DT_UNDEFINED"
    assert can_cast("DT_INT64", "DT_FLOAT16")
    assert not can_cast("DT_FLOAT", "DT_INT64")
