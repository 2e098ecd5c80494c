import pytest

from dashboard.names import normalise
from ops_app.catalogue.engine.names import rank_names

NAMES = ("Add", "FastGelu", "Gelu", "HingeLoss", "NPUClearStatus", "Relu", "RmsNorm", "ClearStatus")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("gelu", ["Gelu", "FastGelu"]),
        ("gelo", ["Gelu", "HingeLoss"]),
        ("aclnnRmsNorm", ["RmsNorm"]),
        ("torch_npu.npu_rms_nrom", ["RmsNorm"]),
        ("aten::add", ["Add"]),
        ("npu_clear", ["NPUClearStatus"]),
        ("aclnn", []),
        ("::", []),
    ],
)
def test_a_name_is_found_by_its_api_and_through_a_slip(query, found):
    assert rank_names(query, {name: normalise(name) for name in NAMES}) == found
