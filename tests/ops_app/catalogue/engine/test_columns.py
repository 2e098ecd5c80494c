import pytest

from tests.ops_app.catalogue.engine.sources import ADD_CHIP, columns, definition, evaluate, operator

X = 'Input("x").DataType({DT_FLOAT, DT_INT8}).Format({FORMAT_NCHW, FORMAT_NHWC});'
CASES = {
    "a missing format is ND": (
        X + 'Output("y").DataType({DT_BOOL, DT_BOOL});',
        ["FLOAT/NCHW BOOL/ND", "INT8/NHWC BOOL/ND"],
    ),
    "free lists multiply, and the aligned ones change slowest": (
        'Input("w").DataTypeList({DT_BF16, DT_BOOL});' + X,
        ["BF16/ND FLOAT/NCHW", "BOOL/ND FLOAT/NCHW", "BF16/ND INT8/NHWC", "BOOL/ND INT8/NHWC"],
    ),
    "a dtype changes slower than its format": (
        'Input("x").DataTypeList({DT_BF16, DT_BOOL}).FormatList({FORMAT_NC, FORMAT_CN});',
        ["BF16/NC", "BF16/CN", "BOOL/NC", "BOOL/CN"],
    ),
    "scalars and values are ND, whatever the length of their formats": (
        'Input("s").Scalar().DataType({DT_BOOL}).Format({FORMAT_NC, FORMAT_NC});'
        'Input("v").ValueDepend(OPTIONAL).DataType({DT_INT8}).FormatList({FORMAT_NC, FORMAT_CN});',
        ["BOOL/ND INT8/ND"],
    ),
    "To": (
        X + 'Input("a").Scalar().To(DT_INT64); Input("b").ScalarList().To("x");',
        ["FLOAT/NCHW INT64/ND FLOAT/ND", "INT8/NHWC INT64/ND INT8/ND"],
    ),
    "Follow": (
        X + 'Output("y").Follow("x"); Output("z").Follow("x", FollowType::DTYPE);',
        ["FLOAT/NCHW FLOAT/NCHW FLOAT/ND", "INT8/NHWC INT8/NHWC INT8/ND"],
    ),
    "following a free list does not multiply": (
        'Input("x").DataTypeList({DT_BF16, DT_BOOL}); Input("w").Follow("x");'
        'Output("x").Follow("w");',
        ["BF16/ND BF16/ND BF16/ND", "BOOL/ND BOOL/ND BOOL/ND"],
    ),
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_columns(body, expected):
    assert columns(operator(body + ADD_CHIP).socs["ascend910b"]) == expected


def test_the_operator_keeps_its_lists_as_declared():
    op = operator(
        'Input("x").DataTypeList({DT_BF16, DT_BOOL}); Output("y").Follow("x");' + ADD_CHIP
    )
    assert [(each.dtypes, each.formats) for each in op.inputs + op.outputs] == [
        (("DT_BF16", "DT_BOOL"), ()),
        ((), ()),
    ]


def test_a_chip_overrides_by_name_and_appends():
    op = operator(
        'Input("x").ParamType(OPTIONAL).DataType({DT_FLOAT, DT_INT8}); OpAICoreConfig config;'
        'config.Input("new").DataType({DT_BOOL}); config.Input("x").DataType({DT_BF16});'
        'AICore().AddConfig("ascend950", config);' + ADD_CHIP
    )
    assert columns(op.socs["ascend950"]) == ["BF16/ND BOOL/ND"]
    assert columns(op.socs["ascend910b"]) == ["FLOAT/ND", "INT8/ND"]
    assert [chip.inputs[0].kind for chip in op.socs.values()] == ["optional", "required"]


def test_unequal_lists_give_no_columns_and_blame_the_odd_one():
    file = evaluate(definition(X + '\nOutput("y")\n.DataType({DT_BOOL});' + ADD_CHIP))
    assert columns(file.operators[0].socs["ascend910b"]) == []
    assert [(flaw.code, flaw.line, str(flaw.message)) for flaw in file.flaws] == [
        ("unequal-lengths", 5, "DataType of y has 1 entries where other lists have 2")
    ]


def test_a_parameter_left_without_dtypes_is_a_flaw():
    file = evaluate(definition(X + 'Output("y").Follow("typo");' + ADD_CHIP))
    assert [str(flaw.message) for flaw in file.flaws] == [
        "DataType of y has 0 entries where other lists have 2"
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('Output("y").Scalar();', "cannot be a Scalar"),
        ('Input("a").Scalar().To("typo");', "must name an input"),
        (
            "for (int i = 0; i < 40; i++)"
            " Input(std::to_string(i).c_str()).DataTypeList({DT_BF16, DT_BOOL});",
            "more than 50,000 columns",
        ),
    ],
)
def test_lists_that_form_no_matrix_are_refused(body, cause):
    file = evaluate(definition(body + ADD_CHIP))
    assert file.operators == ()
    assert cause in file.problem.message
