"""Kinds of model that weak bounds leave unproven. The clock counts work, not seconds."""

from operator import add

import pytest
from msgspec.structs import replace

from tests.tiling_app.engine.solver.helpers import parts_of
from tests.tiling_app.small_models import MULTICORE, model_of
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.solver import solve

WAVES = """
shape: [M, N, K]
tiles:
  sm: {within: M, align: 16}
  sn: {within: N, align: 16}
  m1: {within: sm, align: 16}
  n1: {within: sn, align: 16}
  ka: {within: K, align: 16}
  kb: {divides: ka, align: 16}
  m0: {divides: m1, align: 16}
  n0: {divides: n1, align: 16}
  k0: {divides: kb, align: 16}
terms:
  blocks: ceil(ceil(M / sm) * ceil(N / sn) / 24) * ceil(sm / m1) * ceil(sn / n1)
  steps: blocks * (m1 / m0) * (n1 / n0) * ceil(K / k0)
  left: ceil(K / ka) * (m1 * ka / 16 * max(1, 256 / ka) + 210)
  right: ceil(K / kb) * (n1 * kb / 16 * max(1, 256 / n1) + 210)
buffers: {L1: 4 * (m1 * ka + n1 * kb), L0A: 4 * m0 * k0, L0B: 4 * n0 * k0, L0C: 4 * m1 * n1}
pipes:
  MTE2: blocks * (left + right)
  MAC: steps * (m0 * n0 * k0 / 4096 + 11)
"""
TAIL = """
shape: [L]
tiles: {core: {within: L}, ub: {within: core}}
buffers: {AIVNUM: ceil(L / core), UB: 12 * ub}
pipes:
  MTE2: floor(core / ub) * (ub / 16 + 100) + core % ub / 16 + 100 * min(1, core % ub)
"""
TAILS_BY_SUBTRACTION = """
shape: [M, N]
tiles:
  sm: {within: M, align: 16}
  sn: {within: N, align: 16}
  m: {within: sm, align: 16}
  n: {within: sn, align: 16}
terms:
  rows: (sm + m - 1) // m
  columns: (sn + n - 1) // n
  last_m: sm - (rows - 1) * m
  last_n: sn - (columns - 1) * n
buffers: {CORENUM: ceil(M / sm) * ceil(N / sn), L0C: 4 * m * n}
pipes:
  MTE2: columns * ((rows - 1) * (9 + m) + 9 + last_m) + rows * ((columns - 1) * n + last_n)
  MAC: ((rows - 1) * m + last_m) * ((columns - 1) * n + last_n) / 100
"""
NESTED_QUOTIENT = """
shape: [L]
tiles: {a: {within: L}, b: {within: a}}
pipes: {P: L / floor(a / b) + a}
"""
REMAINDER_AS_DIVISOR = """
shape: [L]
tiles: {a: {within: L}}
constraints: [L % a == 0, a >= 2]
pipes: {P: a}
"""


@pytest.mark.parametrize(
    ("text", "shape", "cost"),
    [
        (WAVES, {"M": 4096, "N": 4096, "K": 4096}, 22 * (8 * (4096 + 210) + 16 * (4096 + 210))),
        (TAIL, {"L": 10**9 + 7}, 20_833_334 / 16 + 100 * 1272),
        (TAILS_BY_SUBTRACTION, {"M": 81_911, "N": 110_008}, 4_392_427),
        (NESTED_QUOTIENT, {"L": 10**8}, 20_000),
        (REMAINDER_AS_DIVISOR, {"L": 999_999_937}, 999_999_937),
    ],
    ids=["waves", "tail", "tails by subtraction", "nested quotient", "remainder as divisor"],
)
def test_is_proven_with_little_work(text, shape, cost, ticking):
    model = model_of(text)
    solution = solve(model, shape, limits_for(model, DEFAULT_CHIP), time_limit=10)
    assert (solution.status, solution.cost) == ("optimal", cost)


def test_stages_that_share_the_cores_and_a_buffer_are_proven(ticking):
    apart = model_of(MULTICORE)
    shared = {name: add(*apart.buffers[name].args) for name in ("CORENUM", "L0C")}
    model = replace(apart, buffers=apart.buffers | shared)
    shape = {"maxTokens": 5000, "K1": 5120, "N1": 13824, "N2": 5120}
    solution = solve(model, shape, limits_for(model, DEFAULT_CHIP), time_limit=40)
    assert (solution.status, solution.cost) == ("optimal", 36_172_800)
    assert len(parts_of(model)) == 2


def test_ten_times_the_nine_size_shape_is_proven(ticking):
    model = model_of(MULTICORE)
    shape = {"maxTokens": 81_920, "K1": 40_960, "N1": 110_080, "N2": 40_960}
    solution = solve(model, shape, limits_for(model, DEFAULT_CHIP), time_limit=20)
    assert (solution.status, solution.cost) == ("optimal", 11_274_393_600)


def test_many_constraints():
    constraints = [f"a * b + {n} * a <= 5000 + {n} * b" for n in range(190)]
    text = "tiles: {a: {max: 1024}, b: {max: 1024}}\npipes: {P: 1 / a / b}"
    solution = solve(model_of(f"{text}\nconstraints: {constraints}"), {}, {})
    assert (solution.status, solution.tiling) == ("optimal", {"a": 5, "b": 1000})
