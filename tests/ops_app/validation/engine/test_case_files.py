import csv
import io
import math

import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine.case_files import (
    MAX_PROBLEMS,
    from_cells,
    is_case_file,
    read_cases,
    write_cases,
)
from ops_app.validation.engine.cases import Tolerance, regroup

ROW = {
    "testcase_name": "first",
    "op_name": "add",
    "input_shapes": "((4, 1), (8,), None)",
    "input_dtypes": "('fp16',)",
    "output_shapes": "ELEWISE",
    "output_dtypes": "('float16')",
    "attributes": "{'alpha': -float('inf'), 'axes': [0, -1]}",
    "input_data_ranges": "((-1, 1, nan), (None, inf))",
    "precision_tolerances": "((0.001, 0),)",
    "absolute_precision": "1e-05",
    "is_enabled": "True",
    "soc_series": "('Ascend950', '-Ascend910B')",
    "priority": "3",
}


def sheet(*rows, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def test_a_row_becomes_a_case():
    (case,) = read_cases(sheet(ROW), "cases.csv")
    assert [(each.dtype, each.shape) for each in case.inputs] == [
        ("float16", (4, 1)),
        ("float16", (8,)),
        ("float16", None),
    ]
    assert math.isnan(case.inputs[0].data_range[2])
    assert case.inputs[1].data_range == (None, math.inf)
    assert case.outputs[0].shape == (4, 8)
    assert case.outputs[0].tolerance == Tolerance(0.001, 0, 1e-5)
    assert case.attributes == {"alpha": -math.inf, "axes": [0, -1]}
    assert [case.runs_on(chip) for chip in ("ascend950", "910B", "310P")] == [True, False, False]


def test_tensor_lists_are_flat_and_can_be_regrouped():
    cells = {
        "input_shapes": "(((2, 3), (2, 4)), ())",
        "input_dtypes": "('float32', 'int64')",
        "input_data_ranges": "(((0, 1), (2, 3)), (5, 5))",
    }
    case = from_cells(ROW | cells)
    assert [each.dtype for each in case.inputs] == ["float32", "float32", "int64"]
    assert regroup([each.data_range for each in case.inputs], case.input_groups) == [
        [(0, 1), (2, 3)],
        (5, 5),
    ]
    assert repr(read_cases(write_cases([case]), "")) == repr([case])


def test_a_tuple_that_lacks_its_comma_is_one_entry():
    cells = {"input_shapes": "((2, 3))", "input_data_ranges": "((-9, 9))"}
    case = from_cells(ROW | cells | {"precision_tolerances": "((0.1, 0.2))"})
    assert [(each.shape, each.data_range) for each in case.inputs] == [((2, 3), (-9, 9))]
    assert case.outputs[0].tolerance.ptol == 0.2


def test_older_headings_are_read():
    row = {"op_name": "shape", "stc_inputs": "[[4]]", "stc_input_dtypes": "['float']"}
    (case,) = read_cases(sheet(row), "old.csv")
    assert (case.name, case.inputs[0].shape) == ("auto_testcase_name_1", (4,))


def test_what_is_written_reads_back_the_same_and_runs_no_formula():
    cases = read_cases(sheet(ROW, ROW | {"testcase_name": "=1+1", "is_enabled": "0"}), "cases.csv")
    text = write_cases(cases)
    assert "'=1+1" in text
    assert repr(read_cases(text, "again.csv")) == repr(cases)
    assert cases[0].other_cells == {"priority": "3"}


@pytest.mark.parametrize("separator", ",;\t")
def test_a_file_saved_by_excel_gives_the_same_cases(separator):
    atol = "1,00E-05" if separator == ";" else "1.00E-05"
    saved = sheet(ROW | {"is_enabled": "TRUE", "absolute_precision": atol}, delimiter=separator)
    text = f"Nightly cases{separator * 3}\r\n{saved}{separator * 12}\r\n"
    assert is_case_file(text)
    assert repr(read_cases(text, "excel.csv")) == repr(read_cases(sheet(ROW), "cases.csv"))


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("input_shapes", "((2, -3),)", "is not a shape"),
        ("input_shapes", "((2, 3)", "is not a Python literal"),
        ("input_shapes", "", "is empty"),
        ("input_shapes", f"((0, {10**30}),)", "2^56"),
        ("input_shapes", f"({'(),' * 4097})", "more than 4,096 tensors"),
        ("input_dtypes", "('float17',)", "is not a known dtype"),
        ("input_dtypes", "()", "has a shape but no dtype"),
        ("attributes", "{'a': print('run')}", "is not a Python literal"),
        ("attributes", "[1]", "is not a dict"),
        ("attributes", "[" * 5000, "is not a Python literal"),
        ("input_data_ranges", "(('a', 1),)", "is not a range"),
        ("precision_tolerances", "((-1, 0),)", "is not a tolerance"),
        ("precision_tolerances", "((nan, 0),)", "is not a tolerance"),
        ("testcase_name", "\x1b[32mgreen", "control character"),
        ("is_enabled", "perhaps", "neither True nor False"),
        ("seed", "-1", "not a whole number"),
        ("standard", "strict", "none of stat_rel_err"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_cell_is_named_by_file_line_and_column(column, cell, cause):
    good = ROW | {"seed": "", "standard": ""}
    with pytest.raises(InputError) as caught:
        read_cases(sheet(good, good | {"testcase_name": "second", column: cell}), "cases.csv")
    assert str(caught.value).startswith(f"cases.csv:3: {column}: ")
    assert cause in str(caught.value)


def test_a_repeated_name_and_a_file_without_cases_are_refused():
    with pytest.raises(InputError, match=r"cases.csv:3: the name first is already used on line 2"):
        read_cases(sheet(ROW, ROW), "cases.csv")
    with pytest.raises(InputError, match="no cases"):
        read_cases(",".join(ROW), "cases.csv")
    assert not is_case_file("name,duration\nadd,3\n")


@pytest.mark.parametrize(
    "cells",
    [
        {"output_shapes": "", "output_dtypes": ""},
        {"output_shapes": "ELEWISE", "output_dtypes": ""},
        {"output_shapes": "ELEWISE", "output_dtypes": "float16"},
        {"output_shapes": "(ELEWISE, 'ELEWISE')", "output_dtypes": "(float16, float16)"},
    ],
)
def test_tolerances_count_however_few_outputs_are_listed(cells):
    case = from_cells(ROW | cells | {"precision_tolerances": "((0.1, 0), (0.2, 0))"})
    assert [case.tolerance(n) for n in range(3)] == [
        Tolerance(rtol, 0, 1e-5) for rtol in (0.1, 0.2, 0.2)
    ]
    assert read_cases(write_cases([case]), "cases.csv")[0].outputs == case.outputs


def test_one_bare_pair_of_tolerances_is_not_two_outputs():
    case = from_cells(ROW | {"precision_tolerances": "(0.1, 0)"})
    assert [output.tolerance for output in case.outputs] == [Tolerance(0.1, 0, 1e-5)]


def test_only_the_first_faulty_rows_are_reported():
    with pytest.raises(InputError) as refusal:
        read_cases(sheet(*[ROW | {"input_shapes": "(("}] * 100), "cases.csv")
    assert len(refusal.value.problems) == MAX_PROBLEMS
