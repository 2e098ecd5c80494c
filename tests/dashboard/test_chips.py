import pytest

from dashboard.chips import soc_name


@pytest.mark.parametrize(
    ("name", "soc"),
    [
        ("Ascend910B2", "ascend910b"),
        ("Ascend910B4-1", "ascend910b"),
        ("atlas a2", "ascend910b"),
        ("910B", "ascend910b"),
        ("Ascend910_9391", "ascend910_93"),
        ("Atlas A3", "ascend910_93"),
        ("Ascend950PR_9599", "ascend950"),
        ("Ascend910A", "ascend910"),
        ("Ascend350_354f", "ascend350"),
        ("Ascend310P3", "ascend310p"),
        (" NewChip ", "newchip"),
    ],
)
def test_every_name_of_a_chip_leads_to_one(name, soc):
    assert soc_name(name) == soc
