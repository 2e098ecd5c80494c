"""Case files: the CSV form of the vendor's test kit, TTK, with a few columns added."""

import re
from collections.abc import Collection, Iterable, Mapping

from dashboard.files.problems import InputError, Problem
from dashboard.files.sheets import find_header, read_sheet, write_sheet
from dashboard.files.text import MIB
from dashboard.phrases import say
from ops_app.validation.engine.aclnn_rows import as_kernel_row, is_aclnn_row
from ops_app.validation.engine.atk_files import as_cases, is_atk_file, read_calls
from ops_app.validation.engine.case_operands import (
    CellError,
    entries_of,
    in_column,
    operand_columns,
    read_inputs,
    read_outputs,
)
from ops_app.validation.engine.cases import STANDARDS, Case, as_tuples
from ops_app.validation.engine.literals import parse_literal

MAX_CASE_FILE_BYTES = 32 * MIB
MAX_CASES = 100_000
MAX_TENSORS = 500_000  # of all cases: a short cell can stand for thousands
MAX_CELL_LENGTH = 250_000
MAX_NAME_LENGTH = 255
MAX_PROBLEMS = 20

OLDER_HEADINGS = {
    "stc_inputs": "input_shapes",
    "stc_input_dtypes": "input_dtypes",
    "stc_input_formats": "input_formats",
    "stc_ori_inputs": "input_ori_shapes",
    "stc_input_ori_formats": "input_ori_formats",
    "stc_outputs": "output_shapes",
    "stc_ori_outputs": "output_ori_shapes",
    "other_runtime_params": "attributes",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x0c\x0e-\x1f\x7f]")
SWITCHES = {"": True, "true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def is_case_file(text: str) -> bool:
    return find_header(text, _is_header) is not None


def read_cases(
    text: str, name: str, most: int = MAX_CASES, only: Collection[str] = ()
) -> list[Case]:
    """The cases of a TTK or ATK file, or an error that names each faulty row.

    With `only`, the cases of those names: the cells of the others are not evaluated.
    """
    if is_atk_file(text):
        calls = read_calls(text, name)
        check_count(len(calls), most, name)
        cases = as_cases(calls, name, only)
    else:
        cases = _read_rows(text, name, most, only)
    if unknown := set(only) - {case.name for case in cases}:
        raise InputError(say("has no case {name}", name=min(unknown)), name)
    return cases


def _read_rows(text: str, name: str, most: int, only: Collection[str]) -> list[Case]:
    expected = say("op_name and input_dtypes")
    rows = read_sheet(text, name, _is_header, expected, stop_after=most + 1)
    check_count(len(rows), most, name)
    if not rows:
        raise InputError(say("has a header but no cases"), name, 1)
    cases: list[Case] = []
    problems: list[Problem] = []
    lines: dict[str, int] = {}
    tensors = 0
    for number, row in enumerate(rows, 1):
        case_name = row.cells.get("testcase_name") or f"auto_testcase_name_{number}"
        if only and case_name not in only:
            continue
        try:
            case = from_cells(row.cells, case_name)
            if (first := lines.setdefault(case.name, row.line)) != row.line:
                raise InputError(
                    say(
                        "the name {name} is already used on line {line}", name=case.name, line=first
                    )
                )
            cases.append(case)
            tensors += len(case.inputs) + len(case.outputs)
        except InputError as error:
            problems.append(Problem(error.phrase, name, row.line))
        if len(problems) == MAX_PROBLEMS:
            break
        if tensors > MAX_TENSORS:
            cause = say("its cases have more than {limit:,} tensors in all", limit=MAX_TENSORS)
            raise InputError(cause, name, row.line)
    if problems:
        raise InputError.of(problems)
    return cases


def check_count(count: int, most: int, name: str = "") -> None:
    if count > most:
        raise InputError(say("there may be at most {limit:,} cases", limit=most), name)


def write_cases(cases: Iterable[Case]) -> str:
    rows = [to_cells(case) for case in cases]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return write_sheet(columns, ([row.get(column, "") for column in columns] for row in rows))


def from_cells(cells: Mapping[str, str], default_name: str = "") -> Case:
    """One row, by heading. An error's message starts with the column at fault."""
    cells = {OLDER_HEADINGS.get(column, column): cell for column, cell in cells.items() if cell}
    for column, cell in cells.items():
        limit = MAX_NAME_LENGTH if column in ("testcase_name", "op_name") else MAX_CELL_LENGTH
        if len(cell) > limit:
            raise CellError(column, say("is longer than {limit:,} characters", limit=limit))
        if control := _CONTROL_CHARACTER.search(cell):
            raise CellError(
                column, say("holds the control character {code}", code=repr(control[0]))
            )
    if is_aclnn_row(cells):
        return from_cells(as_kernel_row(cells), default_name)
    cells.setdefault("testcase_name", default_name)
    for column in ("testcase_name", "op_name", "input_shapes"):
        if not cells.get(column):
            raise CellError(column, say("is empty"))
    inputs, input_groups = read_inputs(cells)
    outputs, output_groups = read_outputs(cells, inputs)
    return Case(
        name=cells["testcase_name"],
        op=cells["op_name"],
        inputs=inputs,
        outputs=outputs,
        attributes=_attributes(cells.get("attributes", "{}")),
        seed=_seed(cells.get("seed", "0")),
        standard=_standard(cells.get("standard", "")),
        enabled=_enabled(cells.get("is_enabled", "")),
        soc_series=_soc_series(cells.get("soc_series", "")),
        remark=cells.get("remark", ""),
        input_groups=input_groups,
        output_groups=output_groups,
        parameters=_parameters(cells.get("parameters", "")),
        other_cells={column: cell for column, cell in cells.items() if column not in COLUMNS},
    )


def to_cells(case: Case) -> dict[str, str]:
    """The row that `from_cells` turns back into this case."""
    tolerances = [output.tolerance for output in case.outputs]
    pairs = [(each.rtol, each.ptol) for each in tolerances]
    has_tolerances = any(pair != (None, None) for pair in pairs)
    ranges = [each.data_range or (None, None) for each in case.inputs]
    varying = tuple(index for index, output in enumerate(case.outputs) if output.shape_varies)
    literals = {
        **operand_columns("input", case.inputs, case.input_groups),
        **operand_columns("output", case.outputs, case.output_groups),
        "attributes": case.attributes,
        "input_data_ranges": as_tuples(ranges, case.input_groups),
        "precision_tolerances": as_tuples(pairs, case.output_groups) if has_tolerances else None,
        "absolute_precision": as_tuples([each.atol for each in tolerances], case.output_groups),
        "output_shape_unknown_indexes": varying,
    }
    return {
        "testcase_name": case.name,
        "op_name": case.op,
        **{column: "" if value is None else repr(value) for column, value in literals.items()},
        "is_enabled": str(case.enabled),
        "soc_series": repr(case.soc_series) if case.soc_series else "",
        "remark": case.remark,
        "seed": str(case.seed),
        "standard": case.standard,
        **({"parameters": repr(case.parameters)} if case.parameters else {}),
        **case.other_cells,
    }


COLUMNS = (*to_cells(Case("", "", ())), "parameters")


def _is_header(columns: set[str]) -> bool:
    is_of_kernels = "op_name" in columns and columns & {"input_dtypes", "stc_input_dtypes"}
    return bool(is_of_kernels) or columns >= {"api_name", "tensor_view_shapes"}


def _parameters(text: str) -> tuple[str, ...]:
    with in_column("parameters"):
        names = tuple(entries_of(text))
        if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise InputError(say("is not a list of different names, such as ('x', 'dim')"))
        return names


def _attributes(text: str) -> dict[str, object]:
    with in_column("attributes"):
        value = parse_literal(text) or {}
        if not isinstance(value, dict) or not all(isinstance(name, str) for name in value):
            raise InputError(say("is not a dict, such as {{'axis': -1}}"))
        return value


def _seed(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 18):
        raise CellError("seed", say("{text} is not a whole number of at most 18 digits", text=text))
    return int(text)


def _standard(text: str) -> str:
    for standard in ("", *STANDARDS):
        if standard.casefold() == text.casefold():
            return standard
    raise CellError(
        "standard", say("{text} is none of {standards}", text=text, standards=", ".join(STANDARDS))
    )


def _enabled(text: str) -> bool:
    switch = text.casefold().removesuffix(".0")
    if switch not in SWITCHES:
        raise CellError("is_enabled", say("{text} is neither True nor False", text=text))
    return SWITCHES[switch]


def _soc_series(text: str) -> tuple[str, ...]:
    names = (name.strip("()[]'\" ") for name in text.split(","))
    return tuple(name for name in names if name and name != "None")
