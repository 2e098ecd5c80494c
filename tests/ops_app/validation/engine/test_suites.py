import math

import pytest

from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.values import Attribute, ChipSupport, Operator, Parameter
from ops_app.validation.engine.case_files import read_cases, write_cases
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.signatures import (
    Signature,
    covered_columns,
    signature_of,
    signature_of_column,
)
from ops_app.validation.engine.suites import generate_cases

DTYPES = ("DT_FLOAT16", "DT_FLOAT16", "DT_INT32", "DT_STRING")
FORMATS = ("ND", "NCHW", "ND", "ND")
X, BIAS, Y = (
    Parameter(name, kind, DTYPES, FORMATS)
    for name, kind in (("x", "dynamic"), ("bias", "optional"), ("y", "required"))
)
MATRIX = Matrix(ChipSupport((X, BIAS), (Y,), {}))
OPERATOR = Operator("f.cpp", "Scale", (Attribute("alpha", "float", False, 0.5),))
COLUMNS = list(map(signature_of_column, MATRIX.columns))


def test_each_numeric_column_gets_the_edges_that_its_dtype_has():
    cases = {case.name: case for case in generate_cases(OPERATOR, MATRIX)}
    assert [sum(name.startswith(f"c0{n}") for name in cases) for n in (1, 2, 3, 4)] == [7, 7, 4, 0]
    assert 0 in cases["c01_float16_empty"].inputs[0].shape
    assert len(cases["c02_float16_typical"].inputs[0].shape) == 4
    assert math.inf in cases["c01_float16_non_finite"].inputs[0].data_range
    assert cases["c03_int32_typical"].attributes == {"alpha": 0.5}


def test_a_generated_case_covers_its_own_column_after_a_round_trip():
    for case in read_cases(write_cases(generate_cases(OPERATOR, MATRIX)), "cases.csv"):
        signature = Signature.parse(str(signature_of(case)))
        assert covered_columns(signature, COLUMNS) == [int(case.name[1:3]) - 1]


def test_a_format_that_the_matrix_lacks_is_placed_by_dtype():
    def covered(dtype):
        case = Case("c", "Scale", (Input(dtype, (2,), "NC1HWC0"),), (Output(dtype, (2,)),))
        return covered_columns(signature_of(case), COLUMNS)

    assert (covered("float16"), covered("float64")) == ([0, 1], [])


def generated(name, *samples, second="bias"):
    floats, formats = ("DT_FLOAT16", "DT_FLOAT"), ("ND", "ND")
    x, other, y = (Parameter(each, "required", floats, formats) for each in ("x", second, "y"))
    matrix = Matrix(ChipSupport((x, other), (y,), {}))
    return {
        case.name: case for case in generate_cases(Operator("f.cpp", name, ()), matrix, samples)
    }


def sample(name, rows, **fields):
    inputs = (
        Input("float32", (rows, 7), data_range=(-1e30, 1e30)),
        Input("float32", (7,), data_range=(0, 1)),
    )
    return Case(name, "scale", inputs, (Output("float32", (rows, 7)),), **fields)


def test_imported_cases_give_their_shapes_and_attributes_to_every_column():
    samples = sample("huge", 2**20), sample("fair", 512, attributes={"axis": 1}), sample("odd", 3)
    cases = generated("Scale", *samples)
    typical = cases["c01_float16_typical"]
    assert typical.inputs == (
        Input("float16", (512, 7), data_range=(-2, 2)),
        Input("float16", (7,), data_range=(0, 1)),
    )
    assert (typical.outputs, typical.attributes) == ((Output("float16", (512, 7)),), {"axis": 1})
    assert cases["c02_float32_unaligned_tail"].inputs[0].shape == (3, 7)
    assert math.inf in cases["c02_float32_non_finite"].inputs[1].data_range
    assert "c02_float32_empty" not in cases


def test_a_case_whose_attribute_names_a_dtype_keeps_to_its_own_column():
    cases = generated("Cast", sample("cast", 4, attributes={"dst_type": 0}))
    assert [cases[name].attributes for name in ("c01_float16_typical", "c02_float32_typical")] == [
        {},
        {"dst_type": 0},
    ]


@pytest.mark.parametrize(
    ("name", "second", "ranges"),
    [
        ("ForeachLog2", "y", [(1, 3), (1, 3)]),
        ("Acosh", "y", [(1, 3), (1, 3)]),
        ("Atanh", "y", [(0.1, 0.9), (0.1, 0.9)]),
        ("LogSoftmaxV2", "y", [(-2, 2), (-2, 2)]),
        ("BNInfer", "variance", [(-2, 2), (1, 3)]),
    ],
)
def test_ranges_keep_goldens_finite(name, second, ranges):
    case = generated(name, second=second)["c02_float32_typical"]
    assert [each.data_range for each in case.inputs] == ranges
