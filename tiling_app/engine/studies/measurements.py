"""Times that a user measured, each for one shape and one tiling."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import msgspec

from dashboard.files.numbers import plain_column
from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.chips import DEFAULT_CHIP, Chip
from tiling_app.engine.model import Model
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sheets import Sheet, read_rows, read_size

MAX_MEASUREMENTS = 20_000
MIN_CONFIGURATIONS = 8
MAX_SEED = 2**31 - 1  # of the choice of rows to hold back
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "μs": 1.0, "ms": 1e3, "s": 1e6, "sec": 1e6, "seconds": 1e6}

# Such as Time (us), measured_cycles, or the profiler's Task Duration(us).
_TIME = re.compile(r"(?:measured|time|(?:task_)?duration|latency|cycles)(?:[\W_].*)?")


class Measurement(msgspec.Struct, frozen=True, array_like=True):
    line: int
    sizes: Sizes  # the shape, and then the tiling
    time: float


class Measurements(NamedTuple):
    rows: list[Measurement]
    unit: str  # "cycles" or a key of MICROSECONDS, if the column's name has one; otherwise ""


def read_measurements(model: Model, sheet: Sheet, chip: Chip = DEFAULT_CHIP) -> Measurements:
    """An axis whose default is a number or a fact of the chip may go without a column."""
    names = [*model.shape_names, *model.searched_names]
    expected = say("{names} and time", names=", ".join([*model.given_names, *model.searched_names]))
    rows, columns = read_rows(sheet, model, names, expected, MAX_MEASUREMENTS)
    defaults = {axis.name: axis.default for axis in model.shape if isinstance(axis.default, int)}
    facts = {name.upper(): size for name, size in chip.offered.items()}
    defaults |= {
        axis.name: facts[axis.name.upper()]
        for axis in model.shape
        if axis.is_chip_fact and axis.name.upper() in facts
    }
    if missing := [name for name in names if name not in columns and name not in defaults]:
        raise InputError(
            say("has no column for {missing}", missing=", ".join(missing)), sheet.file, 1
        )
    column = _time_column(rows[0].cells.keys() - columns.values(), sheet.file)

    measurements = []
    for (line, cells), time in zip(rows, plain_column(rows, column, sheet.file), strict=True):
        given = {
            name: read_size(model, cells[k], name, sheet.file, line) for name, k in columns.items()
        }
        sizes = tuple((defaults | given)[name] for name in names)
        measurements.append(Measurement(line, sizes, _read_time(time, column, sheet.file, line)))
    if (count := len({each.sizes for each in measurements})) < MIN_CONFIGURATIONS:
        message = say(
            "has {count} different shapes and tilings; a fit needs {least}",
            count=count,
            least=MIN_CONFIGURATIONS,
        )
        raise InputError(message, sheet.file)
    units = (word for word in re.split(r"[\W_]+", column) if word in (*MICROSECONDS, "cycles"))
    return Measurements(measurements, next(units, ""))


def _time_column(keys: Collection[str], file: str) -> str:
    found = sorted(filter(_TIME.fullmatch, keys))
    if not found:
        raise InputError(say("has no column named time, duration, latency or cycles"), file, 1)
    if len(found) > 1:
        raise InputError(
            say("has several columns of times ({found}); keep one", found=", ".join(found)), file, 1
        )
    return found[0]


def _read_time(cell: str, name: str, file: str, line: int) -> float:
    with suppress(ValueError):
        if 0 < float(cell) < math.inf:
            return float(cell)
    cause = say("{name} must be a number above 0, not {given!r}", name=name, given=cell)
    raise InputError(cause, file, line)
