"""The Python export. test_header.py checks that its lookup agrees with the C++ one."""

import sys
from itertools import product
from math import ceil
from types import SimpleNamespace

import pytest

from tests.tiling_app.stored import COPY, as_module, swept
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.exports import Exporter
from tiling_app.engine.studies.selection import choose_tilings, served
from tiling_app.engine.yaml_reader import read_yaml

# Small blocks are the cheapest, so the best tiling of a long vector needs too many of them.
VECTOR = """\
shape: [n]
tiles: {block: {values: powers of two, max: 4096, align: 16}}
terms: {blocks: ceil(n / block)}
buffers: {UB: 4 * block}
pipes: {VEC: n + block}
"""


@pytest.fixture(autouse=True)
def _triton(monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", SimpleNamespace(Config=lambda kwargs: kwargs))


def configs(text, most=8, **sizes):
    sweep = swept(read_yaml(text, ""), {"UB": 4096}, **sizes)
    return as_module(Exporter(sweep, {}, configs=most).module()).triton_configs


def test_every_config_fits_ub_and_the_block_limit_at_every_shape():
    offered = configs(VECTOR, n="1000, 8000000")({"block": "BLOCK"}, multibuffer=True)
    assert offered == [{"BLOCK": size, "multibuffer": True} for size in (128, 256, 512, 1024)]
    assert ceil(8_000_000 / 64) > 65_535 >= ceil(8_000_000 / 128)


def test_one_shape_gets_its_k_best():
    assert configs(VECTOR, 3, n="1000")() == [{"block": size} for size in (16, 32, 64)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(VECTOR, "no tiling fits every swept shape"), (VECTOR.replace("blocks", "c"), "term named")],
)
def test_no_config_is_offered_unchecked(text, cause):
    with pytest.raises(ValueError, match=cause):
        configs(text, n="1000000000")()


def test_the_configs_of_a_choice_are_its_tilings():
    model = LIBRARY["rms_norm"].model
    limits = limits_for(model, DEFAULT_CHIP)
    best = swept(model, limits, rows="1..4096 x8", columns="4096")
    choice = choose_tilings(best, 2)[-1]
    offered = as_module(Exporter(served(best, choice), {}, best, 2).module()).triton_configs()
    assert sorted(tuple(each.values()) for each in offered) == choice.tilings


def test_the_stated_loss_is_the_worst_between_the_swept_sizes():
    model = read_yaml(COPY, "")
    sweep = swept(model, rows="4, 32", columns="8, 40")
    module = as_module(Exporter(sweep, {}).module())
    losses = []
    for rows, columns in product(range(4, 33, 4), range(8, 41, 8)):
        shape = {"rows": rows, "columns": columns}
        found = evaluate(model, shape, sweep.limits, module.find(**shape)._asdict())
        assert not found.broken
        losses.append(found.cost / solve(model, shape, sweep.limits).cost - 1)
    assert 0 < max(losses) <= module.WORST_LOSS < max(losses) + 0.001
    assert "over every shape" in module.find.__doc__


@pytest.mark.slow
def test_a_large_range_is_sampled_and_says_so():
    sweep = swept(rows="4..65536 x8", columns="8..65536 x8")
    module = as_module(Exporter(sweep, {}).module())
    assert "over a sample of" in module.find.__doc__
    assert module.WORST_LOSS > 0
