"""A case fixes an operator's shapes, dtypes, attributes and the seed of its inputs."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import msgspec

from dashboard.chips import soc_name
from dashboard.phrases import Phrase, say
from ops_app.validation.engine.formats import Shape, format_named

T = TypeVar("T")

DEFAULT_ATOL = 1e-8
STANDARDS = (
    "stat_rel_err",
    "binary",
    "requant",
    "close",
    "cosine",
    "quant",
    "mix_tolerance",
    "cross_check",
    "cross_check:L0",
    "cross_check:L1",
    "cross_check:L2",
)


class Tolerance(msgspec.Struct, frozen=True):
    """What a case or a user sets for one output. The rest takes the dtype's defaults."""

    rtol: float | None = None
    ptol: float | None = None  # the share of elements that may be outside the tolerance
    atol: float = DEFAULT_ATOL


class Operand(msgspec.Struct, frozen=True):
    dtype: str  # a name in `formats.FORMATS`; may be empty where there is no shape
    shape: Shape | None  # None: an absent input, or an output whose shape is not stated
    format: str = "ND"
    ori_shape: Shape | None = None  # None: the same as `shape`
    ori_format: str = ""  # empty: the same as `format`


class Input(Operand, frozen=True):
    # Least and greatest value (None: -2 and 2), then any values that must occur.
    data_range: tuple[float | None, ...] = ()


class Output(Operand, frozen=True):
    tolerance: Tolerance = Tolerance()
    shape_varies: bool = False  # it depends on the data, so `shape` is only a bound


class Case(msgspec.Struct, frozen=True):
    """Store it with `case_files.to_cells`: JSON has no place for the NaN in a data range."""

    name: str
    op: str
    inputs: tuple[Input, ...]  # flat, as the files of a data folder are numbered
    outputs: tuple[Output, ...] = ()
    attributes: dict[str, object] = {}
    seed: int = 0
    standard: str = ""  # one of STANDARDS, in place of each dtype's default
    enabled: bool = True
    soc_series: tuple[str, ...] = ()
    remark: str = ""
    # Empty unless a parameter takes a list of tensors. Then, for each parameter, the length of
    # its list, or None for a single tensor.
    input_groups: tuple[int | None, ...] = ()
    output_groups: tuple[int | None, ...] = ()
    other_cells: dict[str, str] = {}  # columns that only TTK uses, kept for export
    # For a call of an API, its parameters in order. One that is no attribute takes the next input.
    parameters: tuple[str, ...] = ()

    @property
    def memory_bytes(self) -> int:
        return sum(
            format_named(operand.dtype).memory_bytes(operand.shape)
            for operand in (*self.inputs, *self.outputs)
            if operand.dtype and operand.shape is not None
        )

    def arguments(self, inputs: Sequence[object]) -> tuple[list[object], dict[str, object]]:
        """Its `parameters` go by position up to the last tensor or unnamed one, then by name."""
        named = list(self.by_parameter(inputs).items())
        positional = (
            count
            for count, (name, _value) in enumerate(named, 1)
            if name not in self.attributes or is_unnamed(name)
        )
        count = max(positional, default=0)
        return [value for _name, value in named[:count]], dict(named[count:])

    def by_parameter(self, inputs: Sequence[object]) -> dict[str, object]:
        """Inputs and attributes, in the order of `parameters`."""
        tensors = iter(regroup(inputs, self.input_groups))
        values = {
            name: self.attributes[name] if name in self.attributes else next(tensors, None)
            for name in self.parameters
        }
        return values | self.attributes

    def tolerance(self, index: int) -> Tolerance:
        """An output that the case does not list takes the tolerance of the last one it does."""
        return self.outputs[: index + 1][-1].tolerance if self.outputs else Tolerance()

    def reason_to_skip(self, chip: str) -> Phrase | None:
        if not self.enabled:
            return say("the case is disabled")
        if chip and not self.runs_on(chip):
            return say("the case is not for {chip}", chip=chip)
        return None

    def runs_on(self, chip: str) -> bool:
        """`soc_series` lists chips to run on, and with a leading "-" chips to leave out."""
        barred = {soc_name(name[1:]) for name in self.soc_series if name.startswith("-")}
        listed = {soc_name(name) for name in self.soc_series if not name.startswith("-")}
        return soc_name(chip) not in barred and (not listed or soc_name(chip) in listed)


def unnamed(position: int) -> str:
    """Stands for the name of a parameter that is known only by its position."""
    return f"arg{position}"


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"arg\d+", name))


def regroup(flat: Sequence[T], groups: Sequence[int | None]) -> list[T | list[T]]:
    """One item for each parameter: a list where the parameter takes a list of tensors."""
    if not groups:
        return list(flat)
    items = iter(flat)
    return [next(items) if length is None else list(islice(items, length)) for length in groups]


def as_tuples(flat: Sequence[object], groups: Sequence[int | None]) -> tuple[object, ...]:
    """`regroup`, in the form that TTK writes in a cell and passes to a script."""
    return tuple(tuple(each) if isinstance(each, list) else each for each in regroup(flat, groups))
