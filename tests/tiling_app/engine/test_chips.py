from collections import Counter

import pytest

from dashboard.chips import FAMILIES, find_family
from dashboard.files.problems import InputError
from tiling_app.engine.chips import (
    Chip,
    chips_to_compare,
    find_chip,
    is_platform_file,
    read_platform_file,
    with_built_in,
)

CHIPS = with_built_in([])

PLATFORM = """\
# A made-up part
[version]
SoC_version=Ascend910B9

[SoCInfo]
ai_core_cnt=9
cube_core_cnt=8
vector_core_cnt=0
memory_type=

[AICoreSpec]
l0_c_size = 1024
  ub_size=2048 ; bytes

[AICoreMemoryRates]
ddr_rate=32
l2_rate=

[AICoreintrinsicDtypeMap]
Intrinsic_vadd|float16,float32
Intrinsic_vadd|float16,float32
"""


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("ascend910b2", "Ascend910B2"),
        ("910B", "Ascend910B2"),
        ("Atlas A3", "Ascend910_9391"),
        ("ascend910_93", "Ascend910_9391"),
        ("Ascend 950", "Ascend950PR_957b"),
        ("Ascend950", "Ascend950PR_957b"),
        ("Ascend910B", "Ascend910B2"),
        ("910b4-1", "Ascend910B4-1"),
        ("310p", "Ascend310P3"),
        ("Kirin X90", "KirinX90"),
        ("", "Ascend910B2"),
    ],
)
def test_names(typed, name):
    assert find_chip(typed, CHIPS).name == name


@pytest.mark.parametrize(("typed", "offer"), [("910B9", "Ascend910B1, "), ("H100", "910B, A3")])
def test_another_chip_is_never_guessed(typed, offer):
    with pytest.raises(InputError, match=f"not known: use {offer}"):
        find_chip(typed, CHIPS)


@pytest.mark.parametrize("family", [each for each in FAMILIES if each.commonest_part], ids=str)
def test_a_family_means_the_part_whose_limits_most_of_its_parts_share(family):
    def on_chip(chip):
        return tuple(size for name, size in chip.limits.items() if name != "GM")

    counts = Counter(on_chip(chip) for chip in CHIPS if find_family(chip.name) == family)
    assert counts[on_chip(find_chip(family.soc, CHIPS))] == max(counts.values())


def test_a_part_has_its_sizes_cores_clock_and_rates():
    facts = find_chip("910B4", CHIPS).facts
    assert [facts[key] for key in ("L2", "CORENUM", "cube_freq", "l2_write_rate")] == [
        96 * 2**20,
        20,
        1500,
        86,
    ]
    assert find_chip("950", CHIPS).limits["L2"] == 112 * 2**20


def test_the_built_in_parts_are_the_vendor_s(corpus):
    paths = list((corpus / "runtime/src/platform/platform_config").rglob("*.ini"))
    if not paths:
        pytest.skip("outside data: OPATLAS_CORPUS has no runtime/")
    real = [read_platform_file(path, path.name) for path in paths]
    assert sorted(real, key=lambda chip: chip.name) == CHIPS


def test_a_solve_is_compared_on_a_few_chips_even_if_all_are_imported():
    chips = with_built_in([*CHIPS, Chip("Mine", {"UB": 1})])
    assert [
        chip.name.removeprefix("Ascend") for chip in chips_to_compare("Ascend910B4", chips)
    ] == ["910B2", "910B4", "910_9391", "950PR_957b", "Mine"]


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "part.ini").write_text(text)
        return read_platform_file(tmp_path / "part.ini", "part.ini")

    return run


@pytest.mark.parametrize("text", [PLATFORM, PLATFORM.replace("\n", "\r\n").replace("SoC", "soc")])
def test_platform_file(read, text):
    assert is_platform_file(text)
    chip = read(text)
    assert chip == Chip("Ascend910B9", {"L0C": 1024, "UB": 2048, "CORENUM": 8}, {"ddr_rate": 32})
    assert find_chip("910b9", [chip]) is chip


def test_the_first_generation_910b_does_not_take_the_family_s_name(read):
    chips = with_built_in([read(PLATFORM.replace("910B9", "910B"))])
    assert find_chip("Ascend910B", chips).name == "Ascend910B2"
    assert find_chip("910B_gen1", chips).limits["UB"] == 2048
    assert find_family("Ascend910B_gen1").soc == "ascend910"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("= 1024", "= big", "part.ini:12: l0_c_size must be a whole number"),
        ("SoC_version", "Name", "part.ini:1: has no SoC_version"),
        ("[version]", "", "part.ini:3: is not a platform"),
    ],
)
def test_bad_platform_file(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(PLATFORM.replace(old, new))
