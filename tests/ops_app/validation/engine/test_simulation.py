import msgspec
import pytest
from msgspec.structs import replace

from ops_app.validation.engine.candidates import Dumps, Simulation, StoredGoldens
from ops_app.validation.engine.case_files import read_cases, write_cases
from ops_app.validation.engine.cases import Case, Input
from ops_app.validation.engine.edges import Column, Edge
from ops_app.validation.engine.kernels import find_kernel, strided_slice
from ops_app.validation.engine.kernels.base import FLOATS, Kernel
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.engine.runner import run_case
from ops_app.validation.engine.tensors import Tensor

QUANTIZED = [
    *((y, scale) for y in ("float8_e4m3fn", "float8_e5m2") for scale in ("float32", "float8_e8m0")),
    *((y, "float8_e8m0") for y in ("float4_e2m1", "float4_e1m2")),
]
COLUMNS = {
    "AdamApplyOne": [Column((dtype,) * 10, (dtype,) * 3) for dtype in FLOATS],
    "RmsNorm": [Column((dtype, dtype), (dtype, "float32")) for dtype in FLOATS],
    "StridedSlice": [
        Column((dtype, index, index, index), (dtype,))
        for dtype in strided_slice.DTYPES
        for index in ("int32", "int64")
    ],
    "SwigluGroupQuant": [
        Column((x, "float32", "int64", "float32"), (y, scale, x))
        for x in FLOATS
        for y, scale in [("hifloat8", "float32"), *(QUANTIZED if x != "float32" else [])]
    ],
}


# A slice has no arithmetic to round, and SwigluGroupQuant forbids an empty input.
WITHOUT_CASES = {("StridedSlice", Edge.ROUNDING_TIES), ("SwigluGroupQuant", Edge.EMPTY)}


@pytest.mark.parametrize("op", COLUMNS)
@pytest.mark.parametrize("edge", Edge)
def test_every_proposed_case_survives_a_file_and_passes_its_simulation(op, edge):
    kernel = find_kernel(op)
    proposals = [kernel.propose(column, edge) for column in COLUMNS[op]]
    assert any(proposals) == ((op, edge) not in WITHOUT_CASES)
    assert all(proposals) or edge is not Edge.TYPICAL
    for proposal in filter(None, proposals):
        (case,) = read_cases(write_cases([proposal]), "cases.csv")
        result = run_case(case, kernel, Simulation())
        assert result.status == "passed", (case.inputs[0], case.outputs[0], result.explain())
        assert result.simulated
        assert msgspec.json.decode(msgspec.json.encode(result), type=CaseResult) == result


def test_a_sum_that_cancels_passes_by_default_but_not_by_its_relative_error():
    kernel = find_kernel("AdamApplyOne")
    case = kernel.propose(COLUMNS["AdamApplyOne"][1], Edge.TYPICAL)
    signed = tuple(replace(each, data_range=(-1, 1)) for each in case.inputs[:3:2])
    case = replace(case, inputs=(signed[0], case.inputs[1], signed[1], *case.inputs[3:]))
    assert run_case(case, kernel, Simulation()).status == "passed"
    case = replace(case, standard="stat_rel_err")
    statuses = [output.status for output in run_case(case, kernel, Simulation()).outputs]
    assert statuses[:2] == ["passed", "failed"]


def test_a_reference_is_never_compared_with_itself(tmp_path):
    def double(x: Tensor) -> Tensor:
        return x * 2

    case = Case("c", "double", (Input("int32", (4,)),))
    for reference in (Kernel(double), StoredGoldens(Dumps(tmp_path))):
        result = run_case(case, reference, Simulation())
        assert result.status == "error"
        assert "simulate" in str(result.message)


def test_a_twin_that_disagrees_fails():
    def mirror(x: Tensor) -> Tensor:
        return x[::-1]

    case = Case("c", "mirror", (Input("int32", (64,), data_range=(0, 99)),))
    assert run_case(case, Kernel(mirror, twin=lambda x: x), Simulation()).status == "failed"
