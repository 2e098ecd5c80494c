from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.dtypes import is_lossless, parse_dtype
from dashboard.files.problems import InputError
from ops_app.catalogue.engine.matrix import Matrix, compact, narrow, pair_slots, shared_columns
from tests.ops_app.catalogue.trees import support


def test_a_product_of_lists_reads_as_one_row():
    pairs = product(("INT32", "INT64"), ("FLOAT", "BF16", "INT8"))
    matrix = Matrix(support(*(f"{x} {i} {i} {x}" for i, x in pairs), names="x begin end y"))
    groups, [only] = compact(matrix.columns)
    assert groups == [[0, 3], [1, 2]]
    assert only.shape == "3 × 2"


cells = st.sampled_from(["FLOAT", "INT8", "BOOL", "FLOAT/NCHW"])


@settings(max_examples=30)
@given(st.lists(st.tuples(cells, cells, cells, cells).map(" ".join), min_size=1, max_size=40))
def test_the_compact_form_holds_each_distinct_column_once(signatures):
    columns = Matrix(support(*signatures, names="a b c y")).columns
    groups, products = compact(columns)
    expanded = [each for (choices,) in products for each in product(*choices)]
    assert sorted(expanded) == sorted({c.cells_at(g[0] for g in groups) for c in columns})
    assert all(len(set(column.cells_at(group))) == 1 for column in columns for group in groups)


def test_a_dtype_narrows_the_columns():
    columns = Matrix(support("FLOAT FLOAT", "INT8 FLOAT", "INT8 INT8")).columns
    assert [column.number for column in narrow(columns, {0: "DT_INT8"})] == [2, 3]


def test_parameters_pair_by_name_and_then_by_position():
    ours = Matrix(support(names="x gamma bias y")).slots
    assert pair_slots(ours, Matrix(support(names="gamma x out")).slots) == {0: 1, 1: 0, 3: 2}


def test_an_output_pairs_though_it_has_the_name_of_our_input():
    ours, theirs = (Matrix(support(names=names)).slots for names in ("x y z", "x1 x2 y"))
    assert pair_slots(ours, theirs) == {0: 0, 1: 1, 2: 2}


def test_an_output_with_an_inputs_name_has_a_label_of_its_own():
    assert [slot.label for slot in Matrix(support(names="var var")).slots] == ["var", "var.out"]


def test_a_format_makes_a_column_differ_between_chips():
    ours = Matrix(support("FLOAT FLOAT", "INT8/FRACTAL_NZ INT8"))
    assert shared_columns(ours, Matrix(support("INT8 INT8", "FLOAT FLOAT"))) == {1}


@pytest.mark.parametrize("text", ["float16", " FP16", "half", "ge::DT_FLOAT16", "torch.float16"])
def test_a_dtype_has_many_spellings(text):
    assert parse_dtype(text) == "DT_FLOAT16"


def test_a_slip_is_no_dtype():
    with pytest.raises(InputError, match="'flaot' is not a dtype"):
        parse_dtype("flaot")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("bf16", "fp32", True),
        ("bf16", "fp16", False),
        ("fp16", "bf16", False),
        ("int8", "bf16", True),
        ("int16", "fp16", False),
        ("int32", "fp32", False),
        ("int32", "fp64", True),
        ("uint8", "int8", False),
        ("uint8", "int16", True),
        ("int8", "uint64", False),
        ("bool", "int8", True),
        ("fp32", "int64", False),
        ("fp32", "complex64", True),
        ("complex64", "fp64", False),
    ],
)
def test_which_casts_keep_every_value(source, target, expected):
    assert is_lossless(parse_dtype(source), parse_dtype(target)) is expected
