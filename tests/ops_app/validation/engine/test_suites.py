import math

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
