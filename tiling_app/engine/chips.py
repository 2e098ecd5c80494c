"""Chips: the capacities that a tiling must fit in, and the rates at which they work."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from dashboard.chips import chip_key, find_family
from dashboard.files.problems import InputError
from dashboard.files.text import MIB, read_text
from dashboard.phrases import say

MAX_PLATFORM_BYTES = MIB
# CANN gives this name to a first-generation part, but people mean the Atlas A2 family by it.
RENAMED_PARTS = {"910b": "Ascend910B_gen1"}
# Each limit's section in a platform file, then its keys by preference.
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
    "GM": ("socinfo", "memory_size"),
}
CLOCK = "cube_freq"
MAIN_FAMILIES = ("910B", "A3", "950")


class Chip(msgspec.Struct, frozen=True):
    name: str
    limits: dict[str, int]  # bytes; CORENUM counts cube cores, and AIVNUM vector cores
    # Under CANN's own keys: cube_freq in MHz, and [AICoreMemoryRates] in bytes per cycle.
    rates: dict[str, int] = {}

    @property
    def facts(self) -> dict[str, int]:
        return self.limits | self.rates

    @property
    def offered(self) -> dict[str, int]:
        """What a model may ask for. With no separate vector cores, each AI core is one."""
        return ({"AIVNUM": self.limits["CORENUM"]} if "CORENUM" in self.limits else {}) | self.facts


def _built_in_chips() -> Iterable[Chip]:
    lines = Path(__file__).with_name("chips.csv").read_text(encoding="ascii").splitlines()
    for row in csv.DictReader(lines):
        name = row.pop("name")
        facts = {key: int(value) for key, value in row.items() if value}
        yield Chip(name, {key: facts.pop(key) for key in PLATFORM_KEYS if key in facts}, facts)


BUILT_IN_CHIPS = {chip.name.casefold(): chip for chip in _built_in_chips()}
DEFAULT_CHIP = BUILT_IN_CHIPS["ascend910b2"]


def with_built_in(imported: Iterable[Chip]) -> list[Chip]:
    """An imported chip replaces the built-in one of its name, whose rates fill any gaps."""
    chips = BUILT_IN_CHIPS.copy()
    for chip in imported:
        key = chip.name.casefold()
        rates = chips[key].rates if key in chips else {}
        chips[key] = Chip(chip.name, chip.limits, rates | chip.rates)
    return list(chips.values())


def find_chip(name: str, chips: Sequence[Chip]) -> Chip:
    """A part by its name, a family's commonest part by the family's, or for "" the default."""
    name = name or DEFAULT_CHIP.name
    by_name = {spell(chip.name): chip for spell in (chip_key, str.casefold) for chip in chips}
    family = find_family(name)
    commonest = family.commonest_part if family and family.is_named(name) else name
    for key in (name.casefold(), chip_key(name), commonest.casefold()):
        if key in by_name:
            return by_name[key]
    relatives = [chip.name for chip in chips if family and find_family(chip.name) == family]
    cause = say(
        "the chip {name} is not known: use {names}, or CANN's platform .ini for it",
        name=name,
        names=", ".join(relatives or [*MAIN_FAMILIES, "Ascend910B3", "…"]),
    )
    raise InputError(cause)


def chips_to_compare(name: str, chips: Sequence[Chip]) -> list[Chip]:
    """The one named, one of each main family, and those whose limits are not built in."""
    names = {name, *(find_chip(family, chips).name for family in MAIN_FAMILIES)}

    def is_custom(chip: Chip) -> bool:
        built_in = BUILT_IN_CHIPS.get(chip.name.casefold())
        return not (built_in and chip.limits.items() <= built_in.limits.items())

    return [chip for chip in chips if chip.name in names or is_custom(chip)]


def family_label(chip: Chip) -> str:
    family = find_family(chip.name)
    return family.label if family else ""


def is_platform_file(text: str) -> bool:
    return all(
        re.search(rf"^[ \t]*{start}", text, re.MULTILINE | re.IGNORECASE)
        for start in (r"\[AICoreSpec\]", r"SoC_version[ \t]*=")
    )


def read_platform_file(path: Path, file: str) -> Chip:
    """One of CANN's platform_config/*.ini. A value that it omits or gives as 0 stays unknown."""
    import configparser  # few commands read such a file, and `tile` must start quickly

    parser = configparser.ConfigParser(
        strict=False, interpolation=None, allow_no_value=True, inline_comment_prefixes=("#", ";")
    )
    lines = [line.strip() for line in read_text(path, MAX_PLATFORM_BYTES, file).splitlines()]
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
            if not _is_whole(value):
                found = (n for n, line in enumerate(lines, 1) if line.lower().startswith(key))
                cause = say("{key} must be a whole number, not {text!r}", key=key, text=value)
                raise InputError(cause, file, next(found))
            if int(value):
                limits[limit] = int(value)
    rates = {
        key: int(value)
        for (section, key), value in settings.items()
        if section == "aicorememoryrates" or (section, key) == ("aicorespec", CLOCK)
        if _is_whole(value or "") and int(value)
    }
    return Chip(RENAMED_PARTS.get(chip_key(name), name), limits, rates)


def _is_whole(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,15}", text))
