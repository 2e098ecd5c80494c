import pytest

from ops_app.catalogue.engine.lint import lint_tree
from ops_app.catalogue.engine.reading import read_path
from tests.ops_app.catalogue.engine.sources import ADD_CHIP, definition, evaluate
from tests.ops_app.catalogue.trees import source, write

CAST = f"""Input("x").DataType({{DT_FLOAT, DT_FLOAT}});
Output("y").DataType({{DT_INT8, DT_INT32}}); {ADD_CHIP}"""


def findings(text):
    return [(each.code, each.severity, each.line) for each in lint_tree([evaluate(text)])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (source(), []),
        (source(dtypes="FLOAT INT8 FLOAT"), [("duplicate-column", "warning", 3)]),
        (source(more='Input("x").DataType({DT_INT8, DT_BOOL});'), [("duplicate-name", "error", 7)]),
        (source().replace("OP_ADD(Op);", ""), [("unregistered-class", "error", 2)]),
        (definition(CAST), [("ambiguous-output", "warning", 4)]),
        (definition(CAST + 'Attr("eps").Float();'), [("ambiguous-output", "warning", 4)]),
        (definition(CAST + 'Attr("to").Int();'), []),
        (definition("Missing();"), [("not-evaluated", "error", 3)]),
    ],
)
def test_each_rule(text, expected):
    assert findings(text) == expected


def test_unequal_lists_are_an_error():
    [(code, severity, _)] = findings(definition(CAST.replace("DT_INT8, ", "")))
    assert (code, severity) == ("unequal-lengths", "error")


@pytest.mark.parametrize(
    ("chip", "meant"),
    [
        ("Ascend910B", "ascend910b"),
        ("ascend910b2", "ascend910b"),
        ("acsend950", "ascend950"),
        ("ascend91093", "ascend910_93"),
        ("ascend901b", "ascend910b"),
    ],
)
def test_a_misspelt_chip_is_an_error_with_the_name_meant(chip, meant):
    [finding] = lint_tree([evaluate(source(chips=chip))])
    assert (finding.code, finding.line, finding.message.values["meant"]) == (
        "misspelt-chip",
        5,
        meant,
    )


def test_a_chip_that_may_be_new_is_only_a_warning():
    assert findings(source(chips="ascend910_95 kirinx90 ascend960")) == [
        ("unknown-chip", "warning", 7)
    ]


def test_two_files_define_one_operator_for_one_chip(tmp_path):
    places = ("a", "b", "experimental/a", "examples/a")
    files = {f"{place}/op_def.cpp": source() for place in places}
    write(tmp_path, files | {"c/op_def.cpp": source(chips="ascend310p")})
    [finding] = lint_tree(read_path(tmp_path))
    assert (finding.code, finding.file) == ("duplicate-operator", "b/op_def.cpp")
