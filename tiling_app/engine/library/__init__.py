"""The built-in cost models. Each is a YAML file of this folder, with its `$blanks` filled in."""

from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from dashboard.names import normalise
from dashboard.phrases import Phrase, say
from tiling_app.engine.model import Model

FITTED_FAMILY = "ascend910b"

# benchmarks/model_library.py fits the first two.
_COEFFICIENTS = """\
  gm_share: 0.61 # of the chip's ddr_rate that a kernel sustains; fitted on Atlas A2 only
  l2_share: 0.87 # the same, of its L2 rates
  launch: 1 # assumed: microseconds to start a kernel
  copy_setup: 64 # assumed: cycles to start a copy
  issue: 16 # assumed: cycles to start any other instruction"""

_MATMUL = {
    "axes": "  M: {}\n  N: {}\n  K: {}",
    "bytes": "2",
    "matrices": "1",
    "rows": "align(M, 16)",
}


class BuiltIn(NamedTuple):
    name: str
    summary: Phrase
    file: str
    blanks: dict[str, str]

    @property
    def operator(self) -> str:
        return self.blanks.get("operator", "")

    @property
    def source(self) -> str:
        """The whole model, with its comments, as a user would copy it."""
        text = Path(__file__).with_name(self.file).read_text(encoding="utf-8")
        shared = {"name": self.name, "summary": self.summary, "coefficients": _COEFFICIENTS}
        return Template(text).substitute(self.blanks | shared)

    @property
    def model(self) -> Model:
        return _read(self.name)


_MODELS = (
    BuiltIn(
        "matmul",
        say("C = A × B, with M rows, N columns and a depth of K."),
        "matmul.yaml",
        _MATMUL | {"operator": "MatMulV3"},
    ),
    BuiltIn(
        "matmul_int8",
        say("C = A × B in int8, scaled to a 16-bit C as it leaves the cube."),
        "matmul.yaml",
        _MATMUL | {"operator": "QuantBatchMatmulV3", "bytes": "1"},
    ),
    BuiltIn(
        "batch_matmul",
        say("A batch of matmuls of one shape, each with its own A and B."),
        "matmul.yaml",
        _MATMUL
        | {
            "operator": "BatchMatMulV3",
            "axes": f"  batch: {{}}\n{_MATMUL['axes']}",
            "matrices": "batch",
        },
    ),
    BuiltIn(
        "grouped_matmul",
        say("The experts of an MoE layer: M rows in all, shared evenly by the groups."),
        "matmul.yaml",
        _MATMUL
        | {
            "operator": "GroupedMatmul",
            "axes": f"  groups: {{}}\n{_MATMUL['axes']}",
            "matrices": "min(groups, M)",
            "rows": "align(M / groups, 16)",
        },
    ),
    BuiltIn(
        "flash_attention",
        say("Attention for prefill or training, forward, in which each query sees every key."),
        "prefill.yaml",
        {"operator": "FlashAttentionScore", "visits": "key_blocks"},
    ),
    BuiltIn(
        "flash_attention_causal",
        say("Attention for prefill or training, forward, which skips what a causal mask hides."),
        "prefill.yaml",
        {
            "operator": "FlashAttentionScore",
            "visits": "min(key_blocks, "
            "(kv_len - (min(q_len, kv_len) - block_q) / 2) / block_kv + 0.5)",
        },
    ),
    BuiltIn(
        "flash_decode",
        say("Attention for decoding: one new token of each sequence, against its KV cache."),
        "decode.yaml",
        {"operator": "IncreFlashAttention"},
    ),
    BuiltIn(
        "rms_norm",
        say("RMSNorm of each row."),
        "rows.yaml",
        {
            "operator": "RmsNorm",
            "weights": "1 # gamma",
            "reductions": "1 # the mean square",
            "passes": "6 # assumed: cast, square, sum, scale, gamma, cast",
        },
    ),
    BuiltIn(
        "layer_norm",
        say("LayerNorm of each row."),
        "rows.yaml",
        {
            "operator": "LayerNormV4",
            "weights": "2 # gamma and beta",
            "reductions": "2 # the mean and the variance",
            "passes": "9 # assumed: cast, sum, subtract, square, sum, scale, gamma, beta, cast",
        },
    ),
    BuiltIn(
        "softmax",
        say("Softmax of each row."),
        "rows.yaml",
        {
            "operator": "SoftmaxV2",
            "weights": "0",
            "reductions": "2 # the largest value and the sum",
            "passes": "7 # assumed: cast, max, subtract, exp, sum, scale, cast",
        },
    ),
    BuiltIn(
        "elementwise",
        say("Any elementwise kernel, such as an addition, a cast or an activation."),
        "elementwise.yaml",
        {},
    ),
)
LIBRARY = {each.name: each for each in _MODELS}


def find_built_in(name: str) -> BuiltIn | None:
    """Takes "rms_norm" and "RMSNorm" alike."""
    return next((each for each in _MODELS if normalise(each.name) == normalise(name)), None)


@cache
def _read(name: str) -> Model:
    from tiling_app.engine.yaml_reader import read_yaml  # a command on a C++ file needs no YAML

    return read_yaml(LIBRARY[name].source, name)
