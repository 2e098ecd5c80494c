from math import ceil

import pytest

from dashboard.chips import FAMILIES
from dashboard.files.problems import InputError
from tests.tiling_app.small_models import STARTER, model_of
from tiling_app.engine.chips import find_chip, with_built_in
from tiling_app.engine.inputs import limits_for, parse_shape
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.lint import all_faults
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.shapes import sweep_shapes
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.units import microseconds
from tiling_app.engine.yaml_reader import read_yaml
from tiling_app.engine.yaml_writer import write_yaml

CHIPS = with_built_in([])
PARTS = ["910B3", "910B4", *filter(None, (family.commonest_part for family in FAMILIES))]
# For each axis: small, odd, and as in an LLM.
SIZES = {
    "M": (1, 333, 8192),
    "N": (1, 1001, 28672),
    "K": (1, 77, 8192),
    "batch": (1, 3, 32),
    "groups": (1, 7, 256),
    "heads": (1, 14, 128),
    "group": (1, 7, 8),
    "q_len": (1, 777, 32768),
    "kv_len": (1, 1023, 32768),
    "head_dim": (1, 80, 192),
    "rows": (1, 37, 65536),
    "columns": (1, 151937, 8192),
    "elements": (1, 100003, 2**33),
    "bytes": (1, 4, 2),
}


def solved(model, chip="910B3", **shape):
    model = LIBRARY[model].model if isinstance(model, str) else model
    return solve(model, parse_shape(model, shape), limits_for(model, find_chip(chip, CHIPS)))


@pytest.mark.parametrize("name", LIBRARY)
def test_it_is_proven_at_every_kind_of_shape_on_every_family(name):
    model = LIBRARY[name].model
    for turn, part in enumerate(PARTS):
        shape = {axis: SIZES[axis][turn % 3] for axis in model.given_names if axis in SIZES}
        found = solved(model, part, **shape)
        assert found.status == "optimal", (part, shape)
        assert microseconds(model, found.cost, found.limits) == found.cost >= 1


@pytest.mark.parametrize("name", LIBRARY)
def test_it_passes_the_editor_s_check_and_can_be_stored(name):
    model = LIBRARY[name].model
    assert all_faults(model, CHIPS) == []
    assert read_yaml(write_yaml(model), "").shape == model.shape


@pytest.mark.parametrize("model", ["matmul", model_of(STARTER)], ids=["built in", "starter"])
def test_a_decode_matmul_uses_the_cores(model):
    tiling = solved(model, "910B2", M=16, N=4096, K=4096).tiling
    assert 22 <= ceil(4096 / tiling["base_n"]) <= 24


def test_no_estimate_beats_the_chip_s_peak_rates():
    assert solved("matmul", M=8192, N=8192, K=8192).cost > 8192**3 / (20 * 4096 * 1800)
    assert solved("matmul", M=1, N=8192, K=8192).cost > 2 * 8192**2 / (20 * 32 * 1800)
    cache = 2 * 2 * 64 * 8 * 4096 * 128
    assert solved("flash_decode", batch=64, heads=8, kv_len=4096).cost > cache / (20 * 32 * 1800)


def test_the_dtype_and_the_clock_change_the_time():
    shape = {"M": 4096, "N": 4096, "K": 4096}
    int8, half, single = (solved("matmul", dtype=d, **shape).cost for d in ("int8", "BF16", "fp32"))
    assert int8 == solved("matmul_int8", **shape).cost == pytest.approx(half / 2, rel=0.05)
    assert single > 2 * half
    assert solved("matmul", "910B4", **shape).cost == pytest.approx(half * 1800 / 1500, rel=0.02)


def test_a_causal_mask_saves_about_half():
    shape = {"heads": 32, "q_len": 8192, "kv_len": 8192}
    share = solved("flash_attention_causal", **shape).cost / solved("flash_attention", **shape).cost
    assert 0.5 < share < 0.56


def test_a_long_cache_of_one_head_is_split_over_the_cores():
    assert solved("flash_decode", heads=1, kv_len=65536).tiling["splits"] >= 16


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"M": "bf16"}, "M must be a whole number"),
        ({"M": 1, "dtype": "int4"}, "int4 has no size in whole bytes"),
        ({"M": 1, "dtype": "bf17"}, "'bf17' is not a dtype"),
    ],
)
def test_a_wrong_dtype_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        solved("matmul", N=16, K=16, **given)


def test_a_sweep_takes_dtypes_typed_or_in_a_sheet():
    model = LIBRARY["softmax"].model
    limits = limits_for(model, find_chip("", CHIPS))

    def swept_bytes(sizes, sheet=None):
        shapes = sweep_shapes(model, {"rows": "1", "columns": "1", **sizes}, limits, sheet)
        return [shape[2] for shape in shapes]

    assert swept_bytes({"bytes": "1..4 x2"}) == swept_bytes({"dtype": "int8, half, fp32"})
    assert swept_bytes({}, Sheet("dtype\ntorch.float32\nDT_BF16", "shapes.csv")) == [2, 4]


def test_a_chip_with_no_rates_is_refused_by_name():
    with pytest.raises(InputError, match=r"no limit for .*cube_freq"):
        solved("matmul", "KirinX90", M=16, N=16, K=16)


def test_limits_without_a_chip_need_no_rates():
    model = model_of(STARTER)
    limits = limits_for(model, None, dict.fromkeys(model.buffers, 65536))
    assert (limits["L1"], limits["CORENUM"]) == (65536, 24)
    with pytest.raises(InputError, match="no limit for L0A"):
        limits_for(model, None, {"L1": 65536})
