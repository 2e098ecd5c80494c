"""Chips as the capacities that a tiling must fit in."""

import configparser
import re
from collections.abc import Iterable

import msgspec

from dashboard.chips import find_family
from dashboard.files.problems import InputError
from dashboard.files.text import KIB, MIB
from dashboard.phrases import say

MAX_PLATFORM_BYTES = MIB


class Chip(msgspec.Struct, frozen=True):
    name: str
    limits: dict[str, int]  # bytes; CORENUM counts cube cores, and AIVNUM vector cores


_ATLAS_A2 = {
    "L0A": 64 * KIB,
    "L0B": 64 * KIB,
    "L0C": 128 * KIB,
    "L1": 512 * KIB,
    "L2": 192 * MIB,
    "BTBUF": KIB,
    "UB": 192 * KIB,
    "CORENUM": 24,
    "AIVNUM": 48,
}
# Parts have 28, 32 or 36 cube cores. A tiling for the fewest runs on all of them.
_ASCEND_950 = _ATLAS_A2 | {
    "L0C": 256 * KIB,
    "L2": 128 * MIB,
    "BTBUF": 4 * KIB,
    "UB": 248 * KIB,
    "CORENUM": 28,
    "AIVNUM": 56,
}
BUILT_IN_CHIPS = (
    Chip("Ascend910B2", _ATLAS_A2),
    Chip("Ascend910_9391", _ATLAS_A2),
    Chip("Ascend950", _ASCEND_950),
)
DEFAULT_CHIP = BUILT_IN_CHIPS[0]

# Each limit's section, then its keys by preference.
PLATFORM_KEYS = {
    "L0A": ("aicorespec", "l0_a_size"),
    "L0B": ("aicorespec", "l0_b_size"),
    "L0C": ("aicorespec", "l0_c_size"),
    "L1": ("aicorespec", "l1_size"),
    "L2": ("socinfo", "l2_size"),
    "BTBUF": ("aicorespec", "bt_size"),
    "UB": ("aicorespec", "ub_size"),
    "CORENUM": ("socinfo", "cube_core_cnt", "ai_core_cnt"),
    "AIVNUM": ("socinfo", "vector_core_cnt"),
}


def find_chip(name: str, chips: Iterable[Chip] = BUILT_IN_CHIPS) -> Chip:
    """By its own name, or by its family's: "910B", "Atlas A3".

    Another part of the family, such as Ascend910B4, is not a match, as its limits differ.
    """
    known = list(chips)
    for chip in known:
        if _plain(chip.name) == _plain(name):
            return chip
    family = find_family(name)
    if family and _plain(name) in map(_plain, (family.soc, *family.products)):
        for chip in known:
            if find_family(chip.name) == family:
                return chip
    names = ", ".join(chip.name for chip in known)
    cause = say(
        "the chip {name} is not known: use {names}, or CANN's platform .ini for it",
        name=name,
        names=names,
    )
    raise InputError(cause)


def is_platform_file(text: str) -> bool:
    return all(
        re.search(rf"^[ \t]*{start}", text, re.MULTILINE | re.IGNORECASE)
        for start in (r"\[AICoreSpec\]", r"SoC_version[ \t]*=")
    )


def read_platform_file(text: str, file: str) -> Chip:
    """One of CANN's platform_config/*.ini. A limit that it omits or gives as 0 stays unknown."""
    parser = configparser.ConfigParser(
        strict=False, interpolation=None, allow_no_value=True, inline_comment_prefixes=("#", ";")
    )
    lines = [line.strip() for line in text.splitlines()]
    try:
        parser.read_file(lines, file)
    except configparser.Error as error:
        line = getattr(error, "lineno", None)
        raise InputError(say("is not a platform .ini file"), file, line) from error
    settings = {
        (section.lower(), key): value
        for section in parser.sections()
        for key, value in parser[section].items()
    }
    if not (name := settings.get(("version", "soc_version"))):
        raise InputError(say("has no SoC_version under [version]"), file, 1)
    limits = {}
    for limit, (section, *keys) in PLATFORM_KEYS.items():
        for key in reversed(keys):
            value = settings.get((section, key)) or "0"
            if not re.fullmatch("[0-9]{1,15}", value):
                found = (n for n, line in enumerate(lines, 1) if line.lower().startswith(key))
                cause = say("{key} must be a whole number, not {text!r}", key=key, text=value)
                raise InputError(cause, file, next(found))
            if int(value):
                limits[limit] = int(value)
    return Chip(name, limits)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())).removeprefix("ascend")
