"""The shapes of a sweep, from lists and ranges, from a CSV, or from both."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TypeAlias

from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.inputs import axis_name, complete_shape
from tiling_app.engine.model import MAX_SIZE, Model
from tiling_app.engine.studies.sheets import Sheet, read_rows, read_size
from tiling_app.engine.units import with_dtypes_as_bytes

Sizes: TypeAlias = tuple[int, ...]  # a shape or a tiling, in its model's order

MAX_SHAPES = 100_000
MAX_SWEPT_AXES = 32

_NUMBER = r"(\d{1,18})"
_ITEM = re.compile(
    rf"{_NUMBER}(?:\s*(?:\.{{2,3}}|…|-|–|~|to)\s*{_NUMBER}"
    rf"(?:\s*(step|by|\+|:|x|×|\*)\s*{_NUMBER})?)?(?:\s*[,;，、]\s*|\s+|$)",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3},\d{3}(?!\d|,\d)|(?<!\d)\d+,0\d\d\b")


def parse_sizes(text: str) -> list[int]:
    """Sorted, without repeats. A range includes its end only if a step lands on it."""
    if found := _THOUSANDS.search(text):
        one, two = found[0].replace(",", ""), found[0].replace(",", ", ")
        raise InputError(
            say(
                "{found} may be one size or two: write {one} or {two}",
                found=found[0],
                one=one,
                two=two,
            )
        )
    text, sizes, position = text.strip(), list[int](), 0
    while position < len(text) or not sizes:
        if not (item := _ITEM.match(text, position)):
            cause = say(
                "cannot read {text!r}: write sizes such as 512, or 16, 48, or 1..8192, "
                "or 16..8192 step 16, or 1..8192 x2",
                text=text[position : position + 40],
            )
            raise InputError(cause)
        sizes.extend(_expand(*item.groups()))
        _check_count(len(sizes))
        position = item.end()
    return sorted(set(sizes))


def _expand(first: str, last: str | None, how: str | None, by: str | None) -> Sequence[int]:
    start, stop, step = int(first), int(last or first), int(by or 1)
    if start < 1 or stop > MAX_SIZE:
        raise InputError(say("a size must be from 1 to {limit:,}", limit=MAX_SIZE))
    if stop < start:
        raise InputError(say("the range {start}..{stop} runs backwards", start=start, stop=stop))
    if how in ("x", "X", "×", "*"):
        if step < 2:
            raise InputError(say("the factor of a range must be at least 2"))
        powers = (start * step**power for power in range(stop.bit_length()))
        return [size for size in powers if size <= stop]
    if step < 1:
        raise InputError(say("the step of a range must be at least 1"))
    sizes = range(start, stop + 1, step)
    _check_count(len(sizes))
    return sizes


def _check_count(count: int) -> None:
    if count > MAX_SHAPES:
        raise InputError(
            say(
                "that is {count:,} shapes, over the limit of {limit:,}: use a larger step",
                count=count,
                limit=MAX_SHAPES,
            )
        )


def sweep_shapes(
    model: Model,
    typed: Mapping[str, str],
    limits: Mapping[str, int],
    sheet: Sheet | None = None,
) -> list[Sizes]:
    """Every row of the sheet with every combination of the typed sizes. Sorted, and each once."""
    if not model.given_axes:
        raise InputError(say("the model has no shape axis to sweep"))
    if len(model.shape) > MAX_SWEPT_AXES:
        raise InputError(
            say("a model of over {limit} shape axes cannot be swept", limit=MAX_SWEPT_AXES)
        )
    rows = list(_rows(model, sheet)) if sheet else [{}]
    if twice := [name for name in typed if axis_name(model.shape, name) in rows[0]]:
        raise InputError(
            say("{name} is a column of the CSV, and is also given apart from it", name=twice[0])
        )
    # Check the names and fill in the defaults on one shape, before any range is expanded.
    sample = complete_shape(model, dict.fromkeys(typed, 1) | rows[0], limits)
    sizes = {name: _sizes_of(model, name, text) for name, text in typed.items()}
    _check_count(len(rows) * math.prod(map(len, sizes.values())))
    lists = {name: [size] for name, size in sample.items()}
    lists |= {axis_name(model.shape, name) or name: list(each) for name, each in sizes.items()}
    choices = ((lists | {name: [size] for name, size in row.items()}).values() for row in rows)
    return sorted({shape for each in choices for shape in product(*each)})


def _sizes_of(model: Model, name: str, text: str) -> list[int]:
    try:
        return parse_sizes(with_dtypes_as_bytes(model, name, text))
    except InputError as error:
        raise InputError(say("{name}: {cause}", name=name, cause=error)) from None


def _rows(model: Model, sheet: Sheet) -> Iterator[dict[str, int]]:
    expected = say("any of {names}", names=", ".join(model.given_names))
    rows, columns = read_rows(sheet, model, model.shape_names, expected, MAX_SHAPES)
    for line, cells in rows:
        yield {
            name: read_size(model, cells[key], name, sheet.file, line)
            for name, key in columns.items()
        }
