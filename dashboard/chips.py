"""Chip families. Definitions, platform files and READMEs each spell them in their own way."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from dashboard.names import normalise


class ChipFamily(NamedTuple):
    soc: str  # as operator definitions name it
    label: str  # as pages name it
    products: tuple[str, ...] = ()  # as READMEs name it, and as people say it
    parts: str = ""  # a pattern for what a platform file's SoC_version adds to `soc`
    # The part that stands for the family: the one whose buffers and cores most of its parts share.
    commonest_part: str = ""

    def is_named(self, name: str) -> bool:
        """Whether `name` is the family's own, and not that of one of its parts."""
        return chip_key(name) in map(chip_key, (self.soc, *self.products))


FAMILIES = (
    ChipFamily(
        "ascend910", "Ascend 910", ("Atlas 训练系列产品",), "a|bgen1|pro[ab]|premiuma", "Ascend910A"
    ),
    ChipFamily("ascend910b", "Ascend 910B", ("Atlas A2", "A2"), r"\d[a-z0-9]*", "Ascend910B2"),
    ChipFamily(
        "ascend910_93", "Ascend 910_93", ("Atlas A3", "A3", "910C"), r"\d\d", "Ascend910_9391"
    ),
    ChipFamily(
        "ascend950", "Ascend 950", ("ascend910_95",), r"(pr|dt)[a-z0-9]*", "Ascend950PR_957b"
    ),
    ChipFamily("ascend310", "Ascend 310"),
    ChipFamily("ascend310p", "Ascend 310P", ("Atlas 推理系列产品",), r"\d", "Ascend310P3"),
    ChipFamily("ascend310b", "Ascend 310B", ("Atlas 200I/500 A2",), r"\d", "Ascend310B1"),
    ChipFamily("ascend350", "Ascend 350", (), r"35\d[a-z]", "Ascend350_354f"),
    ChipFamily("ascend910_55", "Ascend 910_55"),
    ChipFamily("kirinx90", "Kirin X90"),
    ChipFamily("kirin9030", "Kirin 9030"),
    ChipFamily("mc62", "MC62"),
)
PRODUCT_CHIPS = tuple(family.soc for family in FAMILIES if family.products)  # those on sale
FAMILY_CHOICES = [(family.soc, family.label) for family in FAMILIES]
USUAL_CHIP = "ascend910b"  # where a chip is needed, and no one names it


def chip_key(name: str) -> str:
    """Makes "Ascend 910B2" and "910b2" one name."""
    return normalise(name).removeprefix("ascend")


@lru_cache(256)  # reading a catalogue asks about the same few names for every operator
def find_family(name: str) -> ChipFamily | None:
    """Takes "ascend910b", "Ascend910B2", "910B" and "Atlas A2" alike."""
    for family in FAMILIES:
        part = f"{chip_key(family.soc)}(?:{family.parts})"
        if family.is_named(name) or re.fullmatch(part, chip_key(name)):
            return family
    return None


def chip_label(name: str) -> str:
    """The family as pages spell it. A chip that the table lacks keeps its own name."""
    family = find_family(name)
    return family.label if family else name


def soc_name(name: str) -> str:
    """The name that definitions use. A chip that the table lacks keeps its own, in lower case."""
    family = find_family(name)
    return family.soc if family else name.strip().casefold()


def chip_choices(others: Iterable[str] = ()) -> list[tuple[str, str]]:
    """For a form: the families that are sold as products, and these others."""
    return [(chip, chip_label(chip)) for chip in sorted({*others, *PRODUCT_CHIPS})]
