"""A plain PyTorch program for each form of the built-in rules. It runs in torch's interpreter.

Each function's parameters have the names that its replacement uses, so the printed code can run
on the same arguments. Run as a script, it calls each function once, to be recorded.
"""

import math

import torch
import torch.nn.functional as F  # noqa: N812

CASES = {}
ROWS, HEADS, COLUMN = (2, 8, 64), (2, 4, 32, 16), (64,)
ANGLES, HALF_ANGLES = (1, 1, 32, 16), (32, 8)
FUTURE = torch.ones(32, 32, dtype=torch.bool).triu(1)


def case(*inputs, dtype=torch.float32, trains=False):
    """A shape stands for a random tensor."""

    def make():
        torch.manual_seed(0)
        return [
            torch.randn(each, dtype=dtype, requires_grad=trains) if type(each) is tuple else each
            for each in inputs
        ]

    def register(function):
        CASES[function.__name__] = function, make
        return function

    return register


@case(ROWS, COLUMN, dtype=torch.bfloat16)
def gemma(x, weight):
    wide = x.float()
    normed = wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 0.25)
    return (normed * (1.0 + weight.float())).type_as(x)


@case(ROWS, COLUMN, trains=True)
def gemma_in_training(x, weight):
    return x / (x.square().mean(-1, keepdim=True) + 0.25).sqrt() * (weight + 1)


@case(ROWS, ROWS, COLUMN)
def add_rms(x, residual, weight):
    total = x + residual
    return weight * (total * (total.pow(2).mean(-1, keepdim=True) + 0.5).rsqrt()), total


@case(ROWS, COLUMN)
def rms(x, weight):
    return x * (x.norm(dim=-1).pow(2) / 64 + 0.5).rsqrt().unsqueeze(-1) * weight


@case(ROWS, COLUMN)
def rms_of_pytorch(x, weight):
    return F.rms_norm(x, COLUMN, weight, 0.5)


@case(ROWS)
def rms_with_no_weight(x):
    return x * torch.pow((x * x).sum(2, keepdim=True) / 64 + 0.5, -0.5)


@case(ROWS, ROWS, COLUMN, COLUMN, trains=True)
def add_layer_norm(x, residual, weight, bias):
    total = x + residual
    return F.layer_norm(total, COLUMN, weight, bias, 0.5), total


@case(HEADS, (32, 16), (32, 16))
def rotary(x, cos, sin):
    return x * cos + torch.cat((-x[..., 8:], x[..., :8]), -1) * sin


@case(HEADS, HALF_ANGLES, HALF_ANGLES)
def rotary_by_halves(x, cos, sin):
    a, b = x.chunk(2, -1)
    return torch.cat((a * cos - b * sin, a * sin + b * cos), -1)


@case(HEADS, HALF_ANGLES, HALF_ANGLES)
def rotary_pairs_to_halves(x, cos, sin):
    a, b = x[..., ::2], x[..., 1::2]
    return torch.cat((a * cos - b * sin, b * cos + a * sin), -1)


@case(HEADS, ANGLES, ANGLES)
def rotary_interleaved(x, cos, sin):
    a, b = x.reshape(*x.shape[:-1], -1, 2).unbind(-1)
    return x * cos + torch.stack((-b, a), -1).flatten(-2) * sin


@case(HEADS, HALF_ANGLES, HALF_ANGLES)
def rotary_by_pairs(x, cos, sin):
    a, b = x[..., ::2], x[..., 1::2]
    return torch.stack((a * cos - b * sin, b * cos + a * sin), -1).flatten(3)


@case(HEADS, torch.polar(torch.ones(HALF_ANGLES), torch.arange(256.0).view(HALF_ANGLES)))
def rotary_complex(x, turn):
    turned = torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (8, 2))) * turn)
    return turned.flatten(-2).clone()


@case(*[(2, 32, 4, 16)] * 3, FUTURE, dtype=torch.bfloat16)
def attention_by_einsum(q, k, v, mask):
    scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / 4
    return torch.einsum("bhqk,bkhd->bqhd", scores.masked_fill(mask, -math.inf).softmax(-1), v)


@case(HEADS, HEADS, HEADS, (2, 1, 1, 32), trains=True)
def attention_with_bias(q, k, v, bias):
    return F.dropout((q @ k.mT * 0.25 + bias).softmax(-1), 1e-9) @ v


@case(HEADS, HEADS, HEADS, ~FUTURE, (4, 32, 32))
def attention_with_where(q, k, v, mask, bias):
    scores = torch.where(mask, (q @ k.transpose(2, 3)) / math.sqrt(16), -1e9) + bias
    weights = (scores - scores.amax(-1, keepdim=True)).exp()
    return weights / weights.sum(-1, keepdim=True) @ v


@case(HEADS, HEADS, HEADS)
def attention_divided_last(q, k, v):
    scores = q @ k.mT / 4
    powers = (scores - scores.max(-1, keepdim=True).values).exp()
    return powers @ v / powers.sum(-1, keepdim=True)


@case(*[(8, 32, 16)] * 3, (2, 1, 32, 32))
def attention_with_folded_heads(q, k, v, bias):
    scores = torch.bmm(q, k.transpose(1, 2)).view(2, 4, 32, 32) + bias
    return torch.bmm(scores.view(8, 32, 32).softmax(-1), v)


@case(ROWS)
def swiglu_of_halves(x):
    a, b = x.split(32, -1)
    return a / (1 + (-a).exp()) * b


@case(ROWS, ROWS, trains=True)
def swiglu(gate, up):
    return up * F.silu(gate)


@case(ROWS)
def geglu_left(x):
    a, b = x.chunk(2, -1)
    return 0.5 * a * (1 + torch.erf(a / math.sqrt(2))) * b


@case(ROWS)
def geglu_right(x):
    a, b = x.chunk(2, -1)
    return a * F.gelu(b, approximate="tanh")


@case(ROWS, ROWS)
def geglu(gate, up):
    inner = math.sqrt(2 / math.pi) * (gate + 0.044715 * gate.pow(3))
    return 0.5 * gate * (1.0 + inner.tanh()) * up


@case((16, 8))
def routing(x):
    return x.softmax(1).topk(2)


@case((16, 8), trains=True)
def routing_in_training(x):
    return x.softmax(-1).topk(2)


@case((16, 16), (16,))
def routing_by_groups(x, bias):
    scores = x.sigmoid()
    choice = scores + bias
    best = choice.view(-1, 4, 4).topk(2)[0].sum(-1)
    allowed = torch.zeros_like(best).scatter_(1, best.topk(2)[1], 1)
    allowed = allowed.unsqueeze(-1).expand(-1, 4, 4).reshape(-1, 16)
    experts = choice.masked_fill(~allowed.bool(), -math.inf).topk(3)[1]
    picked = scores.gather(1, experts)
    return picked / (picked.sum(-1, keepdim=True) + 1e-20) * 2.5, experts


@case((8, 64), (2, 32, 64), torch.tensor([3, 5]))
def experts(x, weights, counts):
    a, b = x.split([*counts])
    return torch.cat((F.linear(a, weights[0]), F.linear(b, weights[1])))


@case((8, 64), (2, 64, 32), torch.tensor([3, 5]))
def experts_by_matmul(x, weights, counts):
    a, b = x.split([*counts])
    return torch.cat((a @ weights[0], b @ weights[1]))


STACKED = torch.randn(2, 32, 64, generator=torch.Generator().manual_seed(1))
LAYERS = [weight + 0 for weight in STACKED]


@case((8, 64), STACKED, torch.tensor([7, 0, 2, 1, 3, 4, 5, 6]), torch.tensor([3, 5]))
def experts_as_layers(tokens, weights, order, counts):
    a, b = order.split([*counts])
    return torch.cat((F.linear(tokens[a], LAYERS[0]), F.linear(tokens[b], LAYERS[1])))


@case((32,), (8, 64), (64, 32))
def addmm(bias, a, b):
    return a @ b + bias


@case((2, 8, 4, 4), (8,), (8,))
def group_norm_silu(x, weight, bias):
    return F.silu(F.group_norm(x, 4, weight, bias, 0.5))


@case((1, 1, 32, 32), FUTURE[None, None])
def masked_softmax(x, mask):
    return (x * 0.5).masked_fill(mask, -1e4).softmax(-1)


def stepped(optimizer, params, clip=None):
    for _ in range(2):
        optimizer.zero_grad()
        params[0].pow(3).sum().backward()
        if clip:
            clip(optimizer)
        optimizer.step()
    return params[0].detach()


SETTINGS = {
    "AdamW": {"lr": 0.1, "betas": (0.5, 0.6), "eps": 0.1, "weight_decay": 0.2, "amsgrad": True},
    "Adam": {"lr": 0.1, "betas": (0.5, 0.6), "eps": 0.1, "weight_decay": 0.2, "amsgrad": True},
    "SGD": {"lr": 0.1, "momentum": 0.5, "dampening": 0.1, "weight_decay": 0.2, "nesterov": False},
    "Adadelta": {"lr": 0.1, "rho": 0.5, "eps": 0.1, "weight_decay": 0.2},
    "RMSprop": {
        "lr": 0.1,
        "alpha": 0.5,
        "eps": 0.1,
        "weight_decay": 0.2,
        "momentum": 0.5,
        "centered": True,
    },
}


def parameters():
    return [torch.linspace(-1, 2, 8).requires_grad_()]


def optimized(name):
    params = parameters()
    return stepped(getattr(torch.optim, name)(params, **SETTINGS[name]), params)


def clipped():
    params = parameters()
    optimizer = torch.optim.SGD(params, **SETTINGS["SGD"])
    return stepped(optimizer, params, lambda _: torch.nn.utils.clip_grad_norm_(params, 0.5))


if __name__ == "__main__":
    for function, make in CASES.values():
        function(*make())
    for name in SETTINGS:
        optimized(name)
    clipped()
