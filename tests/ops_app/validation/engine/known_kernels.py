"""Six operators as plain formulas, each with right and wrong kernels. The labels are a model's."""

import numpy as np


def _f32(x):
    return x.astype(np.float32)


def top_k(x):
    order = np.argsort(-x, -1, kind="stable")[:, :8]
    return np.take_along_axis(x, order, -1), order


def top_k_later_ties_first(x):
    values, order = top_k(x[:, ::-1])
    return values, x.shape[-1] - 1 - order


def top_k_tail_ignored(x):
    return top_k(x[:, : x.shape[-1] // 64 * 64])


def top_k_indices_from_one(x):
    values, order = top_k(x)
    return values, order + 1


def top_k_last_row_stale_indices(x):
    values, order = top_k(x)
    order[-1] = order[-2]
    return values, order


def quantise(x):
    scale = np.abs(x).max(-1, keepdims=True) / 127
    return np.rint(x / scale).astype(np.int8), _f32(scale)


def _quantise(x, top=127, round_off=np.rint):
    scale = np.abs(_f32(x)).max(-1, keepdims=True) * np.float32(1 / top)
    return round_off(_f32(x) * (1 / scale)).clip(-127, 127).astype(np.int8), scale


def quantise_by_reciprocal(x):
    return _quantise(x)


def quantise_in_input_dtype(x):
    _, scale = _quantise(x)
    return np.rint(_f32((_f32(x) / scale).astype(x.dtype))).astype(np.int8), scale


def quantise_truncated(x):
    return _quantise(x, round_off=np.trunc)


def quantise_to_128(x):
    return _quantise(x, top=128)


def quantise_one_stale(x):
    codes, scale = _quantise(x)
    codes[3, 5] ^= 16
    return codes, scale


def embedding_bag(table, ids):
    return table[ids].mean(1)


def embedding_bag_serial(table, ids):
    return (sum(_f32(table[column]) for column in ids.T) / ids.shape[1]).astype(table.dtype)


def embedding_bag_last_id_dropped(table, ids):
    return (_f32(table[ids[:, :-1]]).sum(1) / ids.shape[1]).astype(table.dtype)


def embedding_bag_ids_in_a_byte(table, ids):
    return embedding_bag_serial(table, ids.astype(np.uint8))


def cross_entropy(logits, labels):
    shifted = logits - logits.max(-1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    gradient = np.exp(log_p)
    gradient[np.arange(len(labels)), labels] -= 1
    return -log_p[np.arange(len(labels)), labels], gradient


def _cross_entropy(logits, labels, smoothing=0.0, padding=0):
    x = _f32(logits)
    top = x.max(-1, keepdims=True)
    weights = np.exp2((x - top) * np.float32(1.442695041))
    total = weights.sum(-1, keepdims=True) + padding * np.exp(-top)
    loss = (np.log(total) + top)[:, 0] - x[np.arange(len(x)), labels]
    hot = np.eye(x.shape[-1], dtype=np.float32)[labels] * np.float32(1 - smoothing)
    return loss.astype(logits.dtype), (weights / total - hot).astype(logits.dtype)


def cross_entropy_exp2(logits, labels):
    return _cross_entropy(logits, labels)


def cross_entropy_smoothed(logits, labels):
    return _cross_entropy(logits, labels, smoothing=0.05)


def cross_entropy_padding_counted(logits, labels):
    return _cross_entropy(logits, labels, padding=56)


def route(x, gate):
    """Each token's two best experts, and their weights."""
    scores = x @ gate
    experts = np.argsort(-scores, -1, kind="stable")[:, :2]
    weights = np.exp(np.take_along_axis(scores, experts, -1))
    return weights / weights.sum(-1, keepdims=True), experts.astype(np.int32)


def _route(scores, dtype):
    weights, experts = route(scores, np.eye(scores.shape[-1], dtype=np.float32))
    return weights.astype(dtype), experts


def route_in_float32(x, gate):
    return _route(_f32(x) @ _f32(gate), x.dtype)


def route_rounded_scores(x, gate):
    return _route(_f32((_f32(x) @ _f32(gate)).astype(x.dtype)), x.dtype)


def route_last_expert_forgotten(x, gate):
    return _route((_f32(x) @ _f32(gate))[:, :-1], x.dtype)


def route_experts_sorted(x, gate):
    weights, experts = route_in_float32(x, gate)
    return weights, np.sort(experts, -1)


def fake_quantise(x):
    return (np.rint(x * 16) / 16).astype(x.dtype)


def fake_quantise_by_magic_number(x):
    magic = np.float32(1.5 * 2**23)
    return ((_f32(x) * 16 + magic - magic) / 16).astype(x.dtype)


def fake_quantise_ties_away(x):
    return (np.copysign(np.floor(np.abs(_f32(x)) * 16 + 0.5), _f32(x)) / 16).astype(x.dtype)


def fake_quantise_floored(x):
    return (np.floor(_f32(x) * 16) / 16).astype(x.dtype)


def fake_quantise_not_at_all(x):
    return x
