"""Checks what a user gives with a model: a shape, limits, a tiling, and how long to search."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dashboard.files.numbers import plain_number
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import GIB, KIB, MIB
from dashboard.phrases import Message, Phrase, say
from tiling_app.engine.chips import CLOCK, DEFAULT_CHIP, PLATFORM_KEYS, Chip
from tiling_app.engine.model import MAX_SIZE, Model, SearchedAxis, ShapeAxis
from tiling_app.engine.units import with_dtypes_as_bytes

MAX_CAPACITY = 2**53  # doubles hold every whole number up to this exactly
DEFAULT_TIME_LIMIT = 30.0
MAX_TIME_LIMIT = 3600.0
MAX_ALTERNATIVES = 100
UNITS = {"": 1, "k": KIB, "m": MIB, "g": GIB}


class Target(NamedTuple):
    """What a solve or a sweep runs against."""

    chip: str
    overrides: dict[str, int]
    limits: dict[str, int]  # the chip's, with the overrides
    time_limit: float


def target_of(model: Model, chip: Chip, overrides: Mapping[str, int], time_limit: float) -> Target:
    limits = limits_for(model, chip, overrides)
    given = set(map(str.upper, overrides))
    used = {name: size for name, size in limits.items() if name.upper() in given}
    return Target(chip.name, used, limits, time_limit)


def parse_size(text: str) -> int:
    """Takes "4096" and "4,096" alike. Raises ValueError."""
    return int(plain_number(text))


def parse_shape(model: Model, typed: Mapping[str, int | str]) -> dict[str, int]:
    """Sizes as users write them. An axis that takes a dtype also takes a dtype's name."""
    shape = {}
    for name, text in typed.items():
        try:
            shape[name] = parse_size(with_dtypes_as_bytes(model, name, str(text)))
        except ValueError:
            raise InputError(not_a_size(name, text)) from None
    return shape


def parse_capacity(text: str) -> int:
    """Takes "196608", "196,608", "192K" and "192 KiB" alike. Raises ValueError."""
    number, unit = re.split(r"(?:([kmg])i?)?b?$", text.strip().lower(), maxsplit=1)[:2]
    return parse_size(number) * UNITS[unit or ""]


def limits_for(
    model: Model, chip: Chip | None, overrides: Mapping[str, int] | None = None
) -> dict[str, int]:
    """The limits and rates that the model needs, under its own names, with any overrides.

    With no chip, the facts under `chip` are the default chip's, but a buffer's capacity never is.
    """
    wanted = [*model.limit_names, *([CLOCK] if model.unit == "cycles" else [])]
    facts = {axis.name.upper() for axis in model.shape if axis.is_chip_fact}
    borrowed = facts - set(map(str.upper, model.buffers))
    offered = {
        name.upper(): size
        for name, size in (chip or DEFAULT_CHIP).offered.items()
        if chip or name.upper() in borrowed
    }
    known = {*offered, *PLATFORM_KEYS, *map(str.upper, wanted)}
    overridden: set[str] = set()
    for name, size in (overrides or {}).items():
        if name.upper() not in known:
            raise InputError(
                say(
                    "{name} is not a limit; the model has {names}", name=name, names=_listed(wanted)
                )
            )
        if name.upper() in overridden:
            raise InputError(say("the limit of {name} is given twice", name=name))
        overridden.add(name.upper())
        offered[name.upper()] = size
    limits = {name: offered[name.upper()] for name in wanted if name.upper() in offered}
    check_limits(model, limits)
    return limits


def check_limits(model: Model, limits: Mapping[str, int]) -> None:
    needed = [*model.buffers, *(axis.name for axis in model.shape if axis.is_chip_fact)]
    if missing := [name for name in dict.fromkeys(needed) if name not in limits]:
        raise InputError(
            say("no limit for {names}: give one, or a chip that has it", names=_listed(missing))
        )
    for name, size in limits.items():
        if not 0 <= size <= MAX_CAPACITY:
            raise InputError(
                say(
                    "the limit of {name} must be from 0 to {limit:,}, not {size}",
                    name=name,
                    limit=MAX_CAPACITY,
                    size=size,
                )
            )


def check_effort(time_limit: float, alternatives: int) -> None:
    if not 0 < time_limit <= MAX_TIME_LIMIT:
        raise InputError(
            say(
                "the time limit must be above 0 and at most {limit:g} seconds", limit=MAX_TIME_LIMIT
            )
        )
    if not 0 <= alternatives <= MAX_ALTERNATIVES:
        raise InputError(
            say("the number of alternatives must be from 0 to {limit}", limit=MAX_ALTERNATIVES)
        )


def complete_shape(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int]
) -> dict[str, int]:
    """Every shape axis under its own name, in the model's order, with defaults filled in."""
    defaults = {
        axis.name: limits.get(axis.default) if isinstance(axis.default, str) else axis.default
        for axis in model.shape
    }
    return _sizes(model.shape, shape, defaults, say("shape axis"), model.given_names)


def complete_tiling(model: Model, tiling: Mapping[str, int]) -> dict[str, int]:
    return _sizes(model.searched, tiling, {}, say("searched size"), model.searched_names)


def axis_name(axes: Sequence[ShapeAxis | SearchedAxis], typed: str) -> str | None:
    """The axis that a name or an alias means. Letter case counts only between two that match."""
    folded = typed.casefold()
    for matches in (
        [axis for axis in axes if typed == axis.name],
        [axis for axis in axes if typed == axis.alias],
        [axis for axis in axes if folded in (axis.name.casefold(), axis.alias.casefold())],
    ):
        if len(matches) == 1 and typed:
            return matches[0].name
    return None


def fixed_values(model: Model) -> dict[str, float]:
    return model.constants | model.coefficients


def not_a_size(name: str, given: object) -> Phrase:
    return say(
        "{name} must be a whole number from 1 to {limit:,}, not {given!r}",
        name=name,
        limit=MAX_SIZE,
        given=given,
    )


def _listed(names: Sequence[str]) -> Message:
    return ", ".join(names) or say("none")


def _sizes(
    axes: Sequence[ShapeAxis | SearchedAxis],
    given: Mapping[str, int],
    defaults: Mapping[str, int | None],
    kind: Phrase,
    offered: Sequence[str],
) -> dict[str, int]:
    names = [axis.name for axis in axes]
    faults = []
    sizes: dict[str, int] = {}
    for typed, size in given.items():
        name = axis_name(axes, typed)
        if name is None:
            faults.append(
                say(
                    "{name} is not a {kind}; the model has {names}",
                    name=typed,
                    kind=kind,
                    names=_listed(offered),
                )
            )
        elif name in sizes:
            faults.append(say("{name} is given twice", name=name))
        else:
            sizes[name] = size
    sizes = {name: size for name, size in defaults.items() if size is not None} | sizes
    faults += [
        not_a_size(name, size)
        for name, size in sizes.items()
        if not 1 <= size <= MAX_SIZE or size % 1
    ]
    if missing := [name for name in names if name not in sizes]:
        faults.append(say("no value for the {kind} {names}", kind=kind, names=_listed(missing)))
    if faults:
        raise InputError.of(map(Problem, faults))
    return {name: int(sizes[name]) for name in names}
