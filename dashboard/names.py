"""Names: whether two are the same, and how to find a free one."""

from collections.abc import Container
from itertools import chain, count

# Functions of torch_npu whose source calls an operator of another name.
RENAMED_OPERATORS = {
    "npu_confusion_transpose": "ConfusionTransposeD",
    "npu_fusion_attention": "FlashAttentionScore",
    "npu_geglu": "GeGluV2",
    "npu_rotary_mul": "RotaryPositionEmbedding",
    "npu_scaled_masked_softmax": "ScaledMaskedSoftmaxV2",
}


def normalise(name: str) -> str:
    """Makes swiglu_group_quant and SwigluGroupQuant one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def operator_key_of_api(api: str) -> str:
    """torch_npu.npu_rms_norm is taken to run RmsNorm. Blank for what is no single operator."""
    # An optimizer and its methods are Python, which joins tensors and calls ordinary operators.
    if ".optim." in api or api.startswith("optimizer."):
        return ""
    name = api.rpartition(".")[2]
    return normalise(RENAMED_OPERATORS.get(name, name)).removeprefix("npu")


def unused_name(name: str, taken: Container[str], separator: str = "-") -> str:
    """The name itself, or else name-2, name-3 and so on."""
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
