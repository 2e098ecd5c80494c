import pytest

from rules_app.engine.operators import implements


@pytest.mark.parametrize(
    ("operator", "api", "expected"),
    [
        ("RmsNorm", "torch_npu.npu_rms_norm", True),
        ("RmsNormV2", "torch_npu.npu_rms_norm", True),
        ("AddRmsNorm", "torch_npu.npu_rms_norm", False),
        ("FlashAttentionScore", "torch_npu.npu_fusion_attention", True),
        ("GeGluV2", "torch_npu.npu_geglu", True),
        ("FusedAdamw", "torch_npu.optim.NpuFusedAdamW", False),
        ("ClipGradNormFused", "optimizer.clip_grad_norm_fused_", False),
    ],
)
def test_which_operator_an_api_runs(operator, api, expected):
    assert implements(operator, api) is expected
