from statistics import median

import pytest

from tests.tiling_app.profiles import STEP, kernels, row
from tiling_app.engine.chips import BUILT_IN_CHIPS
from tiling_app.engine.library.headroom import headroom
from tiling_app.engine.library.kernels import model_of
from traces_app.engine.kernels import group_kernels, read_kernels

B3 = BUILT_IN_CHIPS["ascend910b3"]
MAXIMA = "2,16,4096,8"
READINGS = [
    (row("MatMulV2", "64,32;32,128", "64,128"), "matmul", (64, 128, 32, 2)),
    (row("MatMulV3", "32,64;128,32", "64,128", dtypes="FLOAT"), "matmul", (64, 128, 32, 4)),
    (row("MatMulV3", "3,7;3,5", "7,5"), "matmul", (7, 5, 3, 2)),
    (
        row("MatMulV2", "2,4,16,16;8,2,16,16", "60,128", formats="FRACTAL_NZ"),
        "matmul",
        (60, 128, 32, 2),
    ),
    (row("BatchMatMulV2", "3,64,32;32,128", "3,64,128"), "matmul", (192, 128, 32, 2)),
    (row("BatchMatMulV3", "3,2,64,32;3,2,32,8", "3,2,64,8"), "batch_matmul", (6, 64, 8, 32, 2)),
    (row("QuantBatchMatmulV3", "64,32;32,8", "64,8", dtypes="INT8"), "matmul_int8", (64, 8, 32, 1)),
    (row("GroupedMatmul", "64,32;4,32,8;;4", "64,8"), "grouped_matmul", (4, 64, 8, 32, 2)),
    (
        row("FlashAttentionScore", "4096,2,2048;4096,2,1024;4096,2,1024;;;;2048,2048", MAXIMA),
        "flash_attention_causal",
        (2, 16, 2, 4096, 4096, 128, 2),
    ),
    (
        row("FlashAttentionScore", "2,16,4096,64;2,4,77,64;2,4,77,64", MAXIMA),
        "flash_attention",
        (2, 16, 4, 4096, 77, 64, 2),
    ),
    (
        row("IncreFlashAttention", "8,1,32,128;8,900,4,128;8,900,4,128", "8,1,32,128"),
        "flash_decode",
        (8, 32, 8, 900, 128, 2),
    ),
    (row("RmsNorm", "9,2,16,128;16,128", "9,2,16,128"), "rms_norm", (18, 2048, 2)),
    (row("LayerNormV4", "9,768;1;768;768", "9,768"), "layer_norm", (9, 768, 2)),
    (row("SoftmaxV2", "4,5,77", "4,5,77"), "softmax", (20, 77, 2)),
    (row("Mul", "64,8;8", "64,8"), "elementwise", (512, 1, 1, 1, 2)),
    (row("Cast", "512", "512", dtypes="FLOAT"), "elementwise", (512, 2, 1, 1, 2)),
]


@pytest.mark.parametrize(("line", "name", "sizes"), READINGS)
def test_a_kernel_s_tensors_give_its_model_and_shape(line, name, sizes):
    found = model_of(*kernels(line))
    assert (found.model, tuple(found.shape.values())) == (name, sizes)


@pytest.mark.parametrize(
    "line",
    [
        row("MatMulV2", "N/A", "N/A"),
        row("MatMulV2", "0,32;32,8", "0,8"),
        row("MatMulV2", "-1,32;32,8", "-1,8"),
        row("Add", "8;8", "8", core="AI_CPU"),
        row("Add", "-2,-4;8", "-2,-4"),
        row("GroupedMatmul", "64,32;4,32,8", "64,8", dtypes="DT_BF16;INT8"),
        row("FlashAttentionScore", "4096,16,128;4096,8,128;4096,8,128", "4096,16,8"),
        row("FusedInferAttentionScore", "8,32,1,128;500,4,128,128;500,4,128,128", "8,32,1,128"),
    ],
)
def test_a_kernel_that_its_tensors_do_not_decide_is_left_out(line):
    assert model_of(*kernels(line)) is None


def test_the_largest_gain_comes_first():
    found = headroom(kernels(*STEP), B3)
    matmul, norm, fast = found.kernels
    assert (matmul.count, matmul.measured_us, matmul.bottleneck) == (2, 1000, "AIC_MTE2")
    assert matmul.gain_us == 2 * (1000 - matmul.estimate_us) > norm.gain_us > fast.gain_us == 0
    assert (found.total_us, found.covered_us) == (4000, 3201)
    assert [each.type for each in found.uncovered] == ["Conv2D"]
    assert found.is_fitted
    assert not headroom(kernels(*STEP), BUILT_IN_CHIPS["ascend310p3"]).is_fitted


@pytest.mark.parametrize("part", ["ascend910b3", "ascend910b4"])
def test_a_real_profile_s_matmuls_are_predicted_within_a_fifth(corpus, part):
    path = corpus / "msinsight/test/st/level2/rank_0_ascend_pt/ASCEND_PROFILER_OUTPUT"
    if not path.is_dir():
        pytest.skip("outside data: OPATLAS_CORPUS has no msinsight/")
    groups = group_kernels(read_kernels((path / "kernel_details.csv").read_text(), ""))
    found = headroom([each for each in groups if "MatMul" in each.type], BUILT_IN_CHIPS[part])
    assert found.covered_us == found.total_us
    assert median(abs(each.estimate_us / each.measured_us - 1) for each in found.kernels) < 0.2
