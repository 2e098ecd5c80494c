import pytest

from dashboard.files.problems import InputError
from tiling_app.engine.chips import Chip, find_chip, is_platform_file, read_platform_file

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
        ("Ascend 950", "Ascend950"),
    ],
)
def test_names(typed, name):
    assert find_chip(typed).name == name


@pytest.mark.parametrize("typed", ["Ascend910B4", "Ascend310P", "", "H100"])
def test_another_chip_is_never_guessed(typed):
    with pytest.raises(InputError, match="not known: use Ascend910B2"):
        find_chip(typed)


@pytest.mark.parametrize("text", [PLATFORM, PLATFORM.replace("\n", "\r\n").replace("SoC", "soc")])
def test_platform_file(text):
    assert is_platform_file(text)
    chip = read_platform_file(text, "part.ini")
    assert chip == Chip("Ascend910B9", {"L0C": 1024, "UB": 2048, "CORENUM": 8})
    assert find_chip("910b9", [chip]) is chip


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("= 1024", "= big", "part.ini:12: l0_c_size must be a whole number"),
        ("SoC_version", "Name", "part.ini:1: has no SoC_version"),
        ("[version]", "", "part.ini:3: is not a platform"),
    ],
)
def test_bad_platform_file(old, new, message):
    with pytest.raises(InputError, match=message):
        read_platform_file(PLATFORM.replace(old, new), "part.ini")
