"""Cases from a list of inputs, for trying a function before any case file exists."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input
from ops_app.validation.engine.domains import SIGNED, finite_range
from ops_app.validation.engine.edges import Edge, edge_range
from ops_app.validation.engine.formats import check_shape, format_named

NUMBER = r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
SHAPE = r"scalar|\d{1,18}(?:[x×*,]\d{1,18})*"
INPUT = re.compile(rf"({SHAPE}):([\w.]+)(?::({NUMBER})\.\.({NUMBER}))?")
TYPICAL = "typical"


def parse_input(text: str) -> Input:
    match = INPUT.fullmatch(text.strip().lower())
    if match is None:
        raise InputError(
            say("{text} is no input; write 8x128:float16, or with a range 8:int32:0..9", text=text)
        )
    shape = tuple(map(int, re.findall(r"\d+", match[1])))
    check_shape(shape)
    data_range = (float(match[3]), float(match[4])) if match[3] else ()
    return Input(format_named(match[2]).name, shape, data_range=data_range)


def first_cases(op: str, inputs: Sequence[Input]) -> list[Case]:
    """The inputs as given, then edge cases. An input that was given a range keeps it."""
    domain = finite_range(op, "", "float32")
    if domain and domain != SIGNED:  # such as that of a logarithm
        inputs = _ranged(inputs, lambda _dtype: domain)
    variants = {
        TYPICAL: list(inputs),
        # Equal sizes stay equal, so that inputs which must match still do.
        "unaligned": _resized(inputs, lambda size: size - 1 if size % 8 == 0 and size else size),
        "one_element": _resized(inputs, lambda size: min(size, 1)),
        "large_values": _ranged(inputs, lambda _dtype: (-100, 100)),
        "small_values": _ranged(inputs, lambda _dtype: (-1e-3, 1e-3)),
        "subnormal": _ranged(inputs, lambda dtype: edge_range(Edge.SUBNORMAL, dtype)),
    }
    cases: dict[tuple[Input, ...], Case] = {}
    for name, variant in variants.items():
        cases.setdefault(tuple(variant), Case(name, op, tuple(variant)))
    return list(cases.values())


def _resized(inputs: Sequence[Input], resize: Callable[[int], int]) -> list[Input]:
    return [replace(each, shape=tuple(map(resize, each.shape or ()))) for each in inputs]


def _ranged(inputs: Sequence[Input], range_of: Callable[[str], tuple[float, ...]]) -> list[Input]:
    return [
        replace(each, data_range=range_of(each.dtype))
        if format_named(each.dtype).kind == "float" and not each.data_range
        else each
        for each in inputs
    ]
