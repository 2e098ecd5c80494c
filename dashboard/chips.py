"""The one table of chip names: definitions, platform files and READMEs each have their own."""

import re
from functools import lru_cache
from typing import NamedTuple

from dashboard.names import normalise


class ChipFamily(NamedTuple):
    soc: str  # as operator definitions name it
    label: str
    products: tuple[str, ...] = ()  # as READMEs name it, and as people say it
    parts: str = ""  # a pattern for what a platform file's SoC_version adds to `soc`


FAMILIES = (
    ChipFamily("ascend910", "Ascend 910", ("Atlas 训练系列产品",), "a|proa|prob|premiuma"),
    ChipFamily("ascend910b", "Ascend 910B", ("Atlas A2", "A2"), r"\d[a-z0-9]*"),
    ChipFamily("ascend910_93", "Ascend 910_93", ("Atlas A3", "A3", "910C"), r"\d\d"),
    ChipFamily("ascend950", "Ascend 950", ("ascend910_95",), r"(pr|dt)[a-z0-9]*"),
    ChipFamily("ascend310", "Ascend 310"),
    ChipFamily("ascend310p", "Ascend 310P", ("Atlas 推理系列产品",), r"\d"),
    ChipFamily("ascend310b", "Ascend 310B", ("Atlas 200I/500 A2",), r"\d"),
    ChipFamily("ascend350", "Ascend 350"),
    ChipFamily("ascend910_55", "Ascend 910_55"),
    ChipFamily("kirinx90", "Kirin X90"),
    ChipFamily("kirin9030", "Kirin 9030"),
    ChipFamily("mc62", "MC62"),
)


def _normalise(name: str) -> str:
    return normalise(name).removeprefix("ascend")


@lru_cache(256)
def find_family(name: str) -> ChipFamily | None:
    """Takes "ascend910b", "Ascend910B2", "910B" and "Atlas A2" alike."""
    normalised = _normalise(name)
    for family in FAMILIES:
        if normalised in map(_normalise, family.products):
            return family
        if re.fullmatch(f"{_normalise(family.soc)}(?:{family.parts})?", normalised):
            return family
    return None


def soc_name(name: str) -> str:
    """The name that definitions use. A chip that the table lacks keeps its own, in lower case."""
    family = find_family(name)
    return family.soc if family else name.strip().casefold()
