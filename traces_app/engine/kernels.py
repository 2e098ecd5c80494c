"""The Ascend profiler's tables of kernels: kernel_details.csv, op_summary and op_statistic."""

import re
from collections.abc import Iterable
from decimal import Decimal, DecimalException
from functools import cache

import msgspec

from dashboard.dtypes import dtype_label, find_dtype
from dashboard.files.numbers import plain_column
from dashboard.files.problems import InputError
from dashboard.files.sheets import Row, find_header, read_sheet
from dashboard.files.totals import without_sums
from dashboard.phrases import say

# Each field's column, by its names in the three tables.
NAME = ("name", "op_name")
TYPE = ("op_type", "optype", "type")
CORE = ("accelerator_core", "task_type", "core_type")
START = ("start_time(us)", "task_start_time(us)")
DURATION = ("total_time(us)", "task_duration(us)", "duration(us)")

NOT_RECORDED = "N/A"
COMMUNICATION_CORES = {"HCCL", "COMMUNICATION"}
LARGEST_MICROSECONDS = 2**52  # the year 2112; a start plus a duration still fits an int64
LONGEST_TOTAL = 2**63 - 1

# Level 0 records no types, but CANN builds a kernel's name from its type, in one of these ways.
NAMES_WITH_A_TYPE = re.compile(
    r"""
      aclnn\w+_([A-Z][A-Za-z\d]*)                       # aclnnMm_MatMulCommon_MatMulV2
    | (hcom_[A-Za-z]+_)[_\d]+                           # hcom_allReduce__483_0
    | trans_([A-Z][A-Za-z]*)_\d+                        # trans_TransData_7
    | \w+_(MemSet)                                      # Conv2DBackpropFilter6_MemSet
    | ([A-Z][A-Za-z\d]*(?:V\d|[A-UW-Za-z]))\d*          # Conv2D12, RmsNorm
    """,
    re.VERBOSE | re.ASCII,
)
SHAPE = re.compile(r"(-?\d{1,18}(,-?\d{1,18})*)?", re.ASCII)


class Tensor(msgspec.Struct, frozen=True):
    """An optional parameter that was left out has the shape (), and often a dtype all the same."""

    shape: tuple[int, ...] | None  # None if it is not recorded
    dtype: str | None  # as in dashboard.dtypes, such as DT_BF16 or DT_UNDEFINED; None if unknown
    format: str = ""

    def __str__(self) -> str:
        dtype = dtype_label(self.dtype) if self.dtype else "?"
        return dtype if self.shape is None else f"{dtype}[{','.join(map(str, self.shape))}]"


class Kernel(msgspec.Struct, frozen=True):
    """One row. Times are nanoseconds. Whatever the table does not record is empty or None."""

    name: str
    type: str  # the operator, such as MatMulV2
    core: str  # such as AI_CORE, AI_VECTOR_CORE, MIX_AIC or AI_CPU
    start: int | None
    duration: int | None  # in op_statistic, of all the type's kernels
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    line: int

    @property
    def is_communication(self) -> bool:
        return _is_communication(self)


class KernelGroup(msgspec.Struct, frozen=True):
    """All the kernels of one type that ran on one kind of core, with the same tensors."""

    type: str
    core: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    count: int
    duration: int  # in total
    name: str  # of the first

    @property
    def is_communication(self) -> bool:
        return _is_communication(self)


def group_kernels(kernels: Iterable[Kernel]) -> tuple[KernelGroup, ...]:
    """The longest first. Kernels whose time is not recorded are left out."""
    groups: dict[tuple[object, ...], tuple[Kernel, int, int]] = {}
    for kernel in kernels:
        if kernel.duration is not None:
            key = kernel.type or kernel.name, kernel.core, kernel.inputs, kernel.outputs
            first, count, total = groups.get(key, (kernel, 0, 0))
            groups[key] = first, count + 1, min(total + kernel.duration, LONGEST_TOTAL)
    return tuple(
        KernelGroup(first.type, first.core, first.inputs, first.outputs, count, total, first.name)
        for first, count, total in sorted(groups.values(), key=lambda group: -group[2])
    )


def is_kernel_details(text: str) -> bool:
    """Whether it has the columns of kernel_details.csv, which no other table does."""
    return find_header(text, {"name", "accelerator_core", "duration(us)"}.issubset) is not None


def is_kernel_table(text: str) -> bool:
    return find_header(text, _is_header) is not None


def read_kernels(text: str, file: str) -> list[Kernel]:
    rows = read_sheet(text, file, _is_header, "OP Type")
    if not rows:
        return []
    if duration := _key_in(rows, DURATION):
        rows = without_sums(rows, [duration])
    names, types, cores = (_column(rows, keys) for keys in (NAME, TYPE, CORE))
    starts, durations = (_times(rows, keys, file) for keys in (START, DURATION))
    inputs, outputs = (_tensor_column(rows, side) for side in ("input", "output"))
    types, cores = list(map(kernel_type, names, types)), list(map(kernel_core, cores))
    lines = [row.line for row in rows]
    kernels = map(Kernel, names, types, cores, starts, durations, inputs, outputs, lines)
    return [kernel for kernel in kernels if kernel.name or kernel.type]  # not a row of totals


def kernel_type(name: str, recorded: str) -> str:
    if recorded.upper() != NOT_RECORDED:
        return recorded
    found = NAMES_WITH_A_TYPE.fullmatch(name)
    return "".join(found.groups("")) if found else ""


def kernel_core(recorded: str) -> str:
    return "" if recorded.upper() == NOT_RECORDED else recorded.upper()


def _is_communication(kernel: Kernel | KernelGroup) -> bool:
    """A collective of HCCL. It is no operator, so no catalogue lists it."""
    return kernel.core in COMMUNICATION_CORES or (kernel.type or kernel.name).startswith("hcom_")


def _is_header(keys: set[str]) -> bool:
    return not keys.isdisjoint(TYPE) or not (keys.isdisjoint(NAME) or keys.isdisjoint(DURATION))


def _key_in(rows: list[Row], keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if key in rows[0].cells), None)


def _column(rows: list[Row], keys: tuple[str, ...]) -> list[str]:
    key = _key_in(rows, keys)
    return [row.cells[key] if key else "" for row in rows]


def _times(rows: list[Row], keys: tuple[str, ...], file: str) -> list[int | None]:
    if (key := _key_in(rows, keys)) is None:
        return [None] * len(rows)
    cells = plain_column(rows, key, file)
    return [_nanoseconds(cell, file, row.line) for row, cell in zip(rows, cells, strict=True)]


def _nanoseconds(microseconds: str, file: str, line: int) -> int | None:
    """By way of Decimal, as a float would round a start time."""
    if microseconds.upper() in ("", NOT_RECORDED):
        return None
    try:
        if 0 <= (time := Decimal(microseconds)) < LARGEST_MICROSECONDS:
            return round(time * 1000)
    except DecimalException:
        pass
    raise InputError(say("{text} is not a time", text=repr(microseconds[:40])), file, line)


def _tensor_column(rows: list[Row], side: str) -> list[tuple[Tensor, ...]]:
    columns = (_column(rows, (f"{side}_{part}",)) for part in ("shapes", "data_types", "formats"))
    return list(map(cache(parse_tensors), *columns))  # every step repeats the same few


def parse_tensors(shapes: str, dtypes: str, formats: str) -> tuple[Tensor, ...]:
    """From cells such as "32,1000;;32", DT_BF16;FLOAT;INT32 and ND;ND;ND."""
    shape_list, dtype_list, format_list = map(_items, (shapes, dtypes, formats))
    return tuple(
        Tensor(
            _shape(shape_list[at]) if at < len(shape_list) else None,
            find_dtype(dtype_list[at] or "UNDEFINED") if at < len(dtype_list) else None,
            format_list[at] if at < len(format_list) else "",
        )
        for at in range(max(len(shape_list), len(dtype_list)))
    )


def _items(cell: str) -> list[str]:
    is_recorded = cell.upper() not in ("", NOT_RECORDED)
    return [item.strip('" ') for item in cell.split(";")] if is_recorded else []


def _shape(text: str) -> tuple[int, ...] | None:
    text = text.replace(" ", "")
    return tuple(int(size) for size in text.split(",") if size) if SHAPE.fullmatch(text) else None
