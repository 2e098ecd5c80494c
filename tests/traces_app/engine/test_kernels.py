import pytest

from dashboard.files.problems import InputError
from traces_app.engine.kernels import Kernel, Tensor, is_kernel_table, read_kernels

LEVEL_0 = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"


def test_a_row_gives_its_times_and_tensors():
    text = (
        "Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,"
        "Input Formats,Output Shapes,Output Data Types\n"
        'k,Mul,AI_CORE,1704161511420306.491\t,4.25,"""8,16;""",DT_BF16;FLOAT,ND;NZ,N/A,INT8\n'
    )
    inputs = Tensor((8, 16), "DT_BF16", "ND"), Tensor((), "DT_FLOAT", "NZ")
    outputs = (Tensor(None, "DT_INT8"),)
    assert read_kernels(text, "k.csv") == [
        Kernel("k", "Mul", "AI_CORE", 1704161511420306491, 4250, inputs, outputs, 2)
    ]


@pytest.mark.parametrize(
    ("name", "operator"),
    [
        ("aclnnMm_MatMulCommon_MatMulV2", "MatMulV2"),
        ("trans_TransData_7", "TransData"),
        ("Conv2D12", "Conv2D"),
        ("GatherV214", "GatherV2"),
        ("Conv2D3_MemSet", "MemSet"),
        ("RmsNorm", "RmsNorm"),
        ("hcom_allReduce__483_0_1", "hcom_allReduce_"),
        ("model/layer_3/fused", ""),
    ],
)
def test_at_level_0_the_type_comes_from_the_name(name, operator):
    (kernel,) = read_kernels(f"{LEVEL_0}1,{name},N/A,N/A,10,2\n", "k.csv")
    assert (kernel.type, kernel.core, kernel.inputs) == (operator, "", ())
    assert kernel.is_communication == name.startswith("hcom")


def test_the_profilers_statistics_are_read_too():
    text = "OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CPU,3,7.5\n"
    assert is_kernel_table(text)
    assert not is_kernel_table("Add, Mul\n")
    assert read_kernels(text, "k.csv") == [Kernel("", "Add", "AI_CPU", None, 7500, (), (), 2)]


@pytest.mark.parametrize("time", ["soon", "-1", "nan", "1e99", '"1,250"'])
def test_a_time_that_is_none_or_ambiguous_is_refused_with_its_line(time):
    with pytest.raises(InputError, match=r"k\.csv:2: "):
        read_kernels(f"{LEVEL_0}1,Add,Add,AI_CORE,10,{time}\n", "k.csv")


@pytest.mark.parametrize("rank", [0, 1])
def test_real_level_0_names_give_the_types_that_level_1_records(corpus, rank):
    def types(level):
        folder = corpus / f"msinsight/test/data/pytorch/text/level{level}/rank{rank}_ascend_pt"
        text = (folder / "ASCEND_PROFILER_OUTPUT/kernel_details.csv").read_text()
        return sorted(kernel.type for kernel in read_kernels(text, "k.csv"))

    assert types(0) == types(1)


def test_a_row_of_totals_is_no_kernel():
    kernels = read_kernels(f"{LEVEL_0}1,Add,Add,AI_CORE,10,2\nTotal,,,,,2\n", "k.csv")
    assert [kernel.type for kernel in kernels] == ["Add"]
