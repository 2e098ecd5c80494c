"""Times that a user measured, each for one shape and one tiling."""

import re
from collections.abc import Collection

import msgspec

from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.model import Model, SearchedAxis, ShapeAxis
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sheets import Sheet, read_rows, read_size, read_time

MAX_MEASUREMENTS = 20_000
MIN_CONFIGURATIONS = 8
MAX_SEED = 2**31 - 1  # of the choice of rows to hold back

# Such as Time (us), measured_cycles, or the profiler's Task Duration(us).
_TIME = re.compile(r"(?:measured|time|(?:task_)?duration|latency|cycles)(?:[\W_].*)?")


class Measurement(msgspec.Struct, frozen=True, array_like=True):
    line: int
    sizes: Sizes  # the shape, and then the tiling
    time: float


def read_measurements(model: Model, sheet: Sheet) -> list[Measurement]:
    """An axis whose default is a number may go without a column."""
    axes: list[ShapeAxis | SearchedAxis] = [*model.shape, *model.searched]
    names = [axis.name for axis in axes]
    rows, columns = read_rows(
        sheet, axes, say("{names} and time", names=", ".join(names)), MAX_MEASUREMENTS
    )
    defaults = {axis.name: axis.default for axis in model.shape if isinstance(axis.default, int)}
    if missing := [name for name in names if name not in columns and name not in defaults]:
        raise InputError(
            say("has no column for {missing}", missing=", ".join(missing)), sheet.file, 1
        )
    time = _time_column(rows[0].cells.keys() - columns.values(), sheet.file)

    measurements = []
    for line, cells in rows:
        given = {name: read_size(cells[k], name, sheet.file, line) for name, k in columns.items()}
        sizes = tuple((defaults | given)[name] for name in names)
        measurements.append(
            Measurement(line, sizes, read_time(cells[time], time, sheet.file, line))
        )
    if (count := len({each.sizes for each in measurements})) < MIN_CONFIGURATIONS:
        message = say(
            "has {count} different shapes and tilings; a fit needs {least}",
            count=count,
            least=MIN_CONFIGURATIONS,
        )
        raise InputError(message, sheet.file)
    return measurements


def _time_column(keys: Collection[str], file: str) -> str:
    found = sorted(filter(_TIME.fullmatch, keys))
    if not found:
        raise InputError(say("has no column named time, duration, latency or cycles"), file, 1)
    if len(found) > 1:
        raise InputError(
            say("has several columns of times ({found}); keep one", found=", ".join(found)), file, 1
        )
    return found[0]
