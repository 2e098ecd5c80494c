"""Fits an operator's imported cases to the columns of its dtype matrix, for a generated suite."""

import math
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from dashboard.files.text import KIB
from ops_app.catalogue.engine.matrix import Cell
from ops_app.validation.engine.cases import Case, Operand, Tolerance, regroup
from ops_app.validation.engine.edges import Edge
from ops_app.validation.engine.formats import format_named
from ops_app.validation.engine.signatures import Signature, covered_columns, signature_of

AnyOperand = TypeVar("AnyOperand", bound=Operand)

PLAIN_LAYOUTS = ("NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN")
TYPICAL_BYTES = 32 * KIB
BLOCK_BYTES = 32  # the unit in which an AI Core moves data


def by_signature(samples: Sequence[Case]) -> dict[Signature, list[Case]]:
    grouped: dict[Signature, list[Case]] = {}
    for case in samples:
        if case.enabled and any(each.shape is not None for each in case.inputs):
            grouped.setdefault(signature_of(case), []).append(case)
    return grouped


def fitting(samples: dict[Signature, list[Case]], column: Signature) -> list[Case]:
    """The samples with the column's dtypes, or if there are none, those that can be given them."""
    alike = {own: cases for own, cases in samples.items() if _can_stand_for(own, column)}
    exact = [case for own in alike if covered_columns(own, [column]) for case in alike[own]]
    others = (case for cases in alike.values() for case in cases)
    return exact or [case for case in others if not _names_a_dtype(case)]


def sample_for(edge: Edge, samples: Sequence[Case], column: Signature) -> Case | None:
    """The one whose shapes suit the edge, with the column's dtypes and formats."""
    if edge is Edge.EMPTY:
        suitable = [case for case in samples if not _elements(case)]
    elif edge is Edge.ONE_ELEMENT:
        suitable = [case for case in samples if _elements(case) == 1]
    else:
        suitable = [case for case in samples if _elements(case)]
    if edge is Edge.UNALIGNED_TAIL:
        bits = format_named(column.inputs[0].dtype).bits
        suitable = [case for case in suitable if _elements(case) * bits % (8 * BLOCK_BYTES)]
    if not suitable:
        return None
    case = min(suitable, key=lambda each: abs(math.log((each.memory_bytes + 1) / TYPICAL_BYTES)))
    outputs = [replace(each, tolerance=Tolerance()) for each in case.outputs]
    return Case(
        edge,
        case.op,
        _in_column(case.inputs, case.input_groups, column.inputs),
        _in_column(outputs, case.output_groups, column.outputs),
        case.attributes,
        remark=f"Shapes and attributes are those of {case.name}.",
        input_groups=case.input_groups,
        output_groups=case.output_groups,
    )


def parameter_of_each(operands: Sequence[Operand], groups: Sequence[int | None]) -> list[int]:
    """For each tensor, the index of the parameter that takes it."""
    grouped = enumerate(regroup(operands, groups))
    return [n for n, each in grouped for _ in (each if isinstance(each, list) else [each])]


def _can_stand_for(own: Signature, column: Signature) -> bool:
    """An index stays an integer, and a tensor keeps its layout, which fixes its shape."""
    if len(own.inputs) > len(column.inputs) or len(own.outputs) > len(column.outputs):
        return False
    pairs = [
        (cell, wanted)
        for own_side, side in zip(own, column, strict=True)
        for cell, wanted in zip(own_side, side, strict=False)
        if cell.dtype
    ]
    data = pairs[0][0].dtype, pairs[0][1].dtype  # the first input may become any kind of number
    return all(
        (wanted.format == cell.format or (wanted.format == "ND" and cell.format in PLAIN_LAYOUTS))
        and ((cell.dtype, wanted.dtype) == data or _kind(cell) == _kind(wanted))
        for cell, wanted in pairs
    )


def _kind(cell: Cell) -> str:
    return format_named(cell.dtype).kind


def _names_a_dtype(case: Case) -> bool:
    """An attribute such as dst_type would contradict other dtypes."""
    return any(name.endswith("type") for name in case.attributes)


def _in_column(
    operands: Sequence[AnyOperand], groups: Sequence[int | None], cells: Sequence[Cell]
) -> tuple[AnyOperand, ...]:
    return tuple(
        replace(
            each,
            dtype=cells[n].dtype,
            format=cells[n].format,
            ori_format=each.ori_format or ("" if each.format == cells[n].format else each.format),
        )
        for each, n in zip(operands, parameter_of_each(operands, groups), strict=True)
    )


def _elements(case: Case) -> int:
    """Of its largest input, or 0 if any is empty."""
    sizes = [math.prod(each.shape) for each in case.inputs if each.shape is not None]
    return max(sizes) if all(sizes) else 0
