"""Each API as plain PyTorch, written from its doc. This is no device, and no kernel runs.

Run as a script, it reads {case: printed code} as JSON, runs each code with these formulas as
torch_npu, and prints the cases whose result is not the original's.
"""

import inspect
import json
import math
import sys
from types import SimpleNamespace

import originals
import torch
import torch.nn.functional as F  # noqa: N812


def npu_rms_norm(x, gamma, epsilon=1e-6):
    assert gamma.dtype in (x.dtype, torch.float32)
    rstd = 1 / (x.float().square().mean(-1, keepdim=True) + epsilon).sqrt()
    return (x * rstd * gamma).to(x.dtype), rstd


def npu_gemma_rms_norm(x, gamma, epsilon=1e-6):
    assert gamma.dtype == x.dtype
    return npu_rms_norm(x, 1 + gamma.float(), epsilon)


def npu_add_rms_norm(x1, x2, gamma, epsilon=1e-6):
    return *npu_rms_norm(x1 + x2, gamma, epsilon), x1 + x2


def npu_add_layer_norm(x1, x2, gamma, beta, epsilon=1e-5, additional_output=False):
    x = x1 + x2
    mean, rstd = x.mean(-1, keepdim=True), (x.var(-1, False, keepdim=True) + epsilon).rsqrt()
    return (x - mean) * rstd * gamma + beta, mean, rstd, x if additional_output else None


def npu_rotary_mul(x, r1, r2, rotary_mode="half"):
    assert x.ndim == r1.ndim == r2.ndim
    if rotary_mode == "half":
        first, second = x.chunk(2, -1)
        return x * r1 + torch.cat((-second, first), -1) * r2
    return x * r1 + torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2) * r2


def npu_fusion_attention(
    query, key, value, head_num, input_layout, pse=None, atten_mask=None, scale=1.0, keep_prob=1.0
):
    assert (query.ndim, query.shape[1], input_layout) == (4, head_num, "BNSD")
    scores = query.float() @ key.float().mT
    if pse is not None:
        assert (pse.dtype, pse.shape[1:]) == (query.dtype, scores.shape[1:])
        scores = scores + pse
    scores = scale * scores
    if atten_mask is not None:
        assert atten_mask.shape[-2:] == scores.shape[-2:]
        scores = scores.masked_fill(atten_mask, -math.inf)
    return ((F.dropout(scores.softmax(-1), 1 - keep_prob) @ value.float()).to(query.dtype),)


def npu_prompt_flash_attention(
    query, key, value, *, num_heads, input_layout, scale_value=1.0, atten_mask=None, next_tokens=0
):
    assert all(each.is_contiguous() for each in (query, key, value))
    if atten_mask is not None:
        atten_mask = atten_mask | torch.ones_like(atten_mask).triu(min(next_tokens, 2**20) + 1)
    arguments = num_heads, input_layout, None, atten_mask, scale_value
    return npu_fusion_attention(query, key, value, *arguments)[0]


def npu_swiglu(x, dim=-1):
    a, b = x.chunk(2, dim)
    return a * a.sigmoid() * b


def npu_geglu(x, dim=-1, approximate=1, activate_left=False):
    a, b = x.chunk(2, dim)[:: 1 if activate_left else -1]
    activated = F.gelu(a, approximate=("none", "tanh")[approximate])
    return activated * b, activated


def npu_moe_gating_top_k_softmax(x, finished=None, k=1):
    y, experts = x.softmax(-1).topk(k)
    return y, experts.int(), None


def npu_moe_gating_top_k(
    x,
    k,
    *,
    bias=0,
    k_group=1,
    group_count=1,
    group_select_mode=0,
    norm_type=0,
    routed_scaling_factor=1.0,
    eps=1e-20,
):
    scores = x.sigmoid() if norm_type else x.softmax(-1)
    groups = (scores + bias).unflatten(1, (group_count, -1))
    merit = groups.sort().values[..., -2:].sum(-1) if group_select_mode else groups.amax(-1)
    is_out = merit.argsort(descending=True).argsort() >= k_group
    ranked = groups.masked_fill(is_out[..., None], -math.inf).flatten(1).argsort(descending=True)
    y = scores.gather(1, ranked[:, :k])
    if norm_type:
        y = y / (y.sum(-1, keepdim=True) + eps)
    return y * routed_scaling_factor, ranked[:, :k].int(), None


def npu_grouped_matmul(x, weight, *, group_list, split_item, group_type, group_list_type=0):
    assert (split_item, group_type, group_list_type) == (2, 0, 1)  # one result, by rows, by counts
    return [torch.einsum("mk,mkn->mn", x[0], weight[0].repeat_interleave(group_list, 0))]


def npu_group_norm_silu(x, weight, bias, group, eps=1e-5):
    y = F.group_norm(x, group, weight, bias, eps)
    return y * y.sigmoid(), None, None


def npu_scaled_masked_softmax(x, mask, scale=1):
    return (x * scale).masked_fill(mask, -math.inf).softmax(-1)


def fused(name):
    """The docs define each by the PyTorch optimizer of its name."""

    class Fused(getattr(torch.optim, name)):
        def clip_grad_norm_fused_(self, max_norm, norm_type=2):
            gradients = [each.grad for each in self.param_groups[0]["params"]]
            norm = torch.cat([each.flatten() for each in gradients]).norm(norm_type)
            for each in gradients:
                each *= min(1, max_norm / (norm + 1e-6))
            return norm

    return Fused


TORCH_NPU = SimpleNamespace(
    **{name: value for name, value in globals().items() if name.startswith("npu_")},
    optim=SimpleNamespace(**{f"NpuFused{name}": fused(name) for name in originals.SETTINGS}),
)


def run(code, **names):
    names |= {"torch": torch, "torch_npu": TORCH_NPU}
    exec(code, names)
    return names


def results(name, code):
    """The replacement's, and the original's."""
    params = originals.parameters()
    if name in originals.SETTINGS:
        optimizer = run(code, params=params, **originals.SETTINGS[name])["optimizer"]
        return originals.stepped(optimizer, params), originals.optimized(name)
    if name == "clipped":
        optimizer = fused("SGD")(params, **originals.SETTINGS["SGD"])
        stepped = originals.stepped(optimizer, params, lambda each: run(code, optimizer=each))
        return stepped, originals.clipped()
    function, make = originals.CASES[name]
    names = run(code, **dict(zip(inspect.signature(function).parameters, make(), strict=True)))
    expected = function(*make())
    if isinstance(expected, torch.Tensor):
        return names["y"], expected
    outputs = ("y", "total") if "y" in names else ("weights", "experts")
    return [names[output] for output in outputs], [*expected]


if __name__ == "__main__":
    codes, failures = json.load(sys.stdin), {}
    for name in (*originals.CASES, *originals.SETTINGS, "clipped"):
        code = codes.get(name, "raise LookupError('no advice')")
        try:
            got, expected = results(name, code)
            is_coarse = getattr(expected, "dtype", None) == torch.bfloat16
            tolerance = 0.03 if is_coarse else 2e-5
            torch.testing.assert_close(got, expected, atol=tolerance, rtol=tolerance)
        except Exception as error:
            failures[name] = f"{code}\n{error!r}"
    json.dump(failures, sys.stdout)
