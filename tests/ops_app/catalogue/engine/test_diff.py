import pytest

from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.engine.values import Attribute
from tests.ops_app.catalogue.trees import (
    catalogue,
    defined,
    experimental,
    installed,
    on_aicpu,
    support,
)

HALF = support("FLOAT16 FLOAT16")
BOTH = support("FLOAT16 FLOAT16", "BF16 BF16")


def changes(old, new, unread=()):
    found = diff_catalogues(catalogue(*old), catalogue(*new), unread)
    return [(change.breaking, str(change.message), *change.chips) for change in found]


def test_operators_come_and_go_with_breaking_changes_first():
    assert changes([defined("Zed", ascend950=HALF)], [defined("Abs", ascend950=HALF)]) == [
        (True, "The operator is removed.", "ascend950"),
        (False, "The operator is added.", "ascend950"),
    ]


def test_chips_come_and_go():
    assert changes([defined(ascend910b=HALF)], [defined(ascend950=HALF)]) == [
        (True, "No longer declared for this chip.", "ascend910b"),
        (False, "Now declared for this chip.", "ascend950"),
    ]


def test_a_signature_lost_on_two_chips_is_one_change():
    old, new = defined(ascend910b=BOTH, ascend950=BOTH), defined(ascend910b=HALF, ascend950=HALF)
    [change] = diff_catalogues(catalogue(old), catalogue(new))
    assert (change.breaking, change.chips) == (True, ("ascend910b", "ascend950"))
    assert change.details == ("x=bfloat16 y=bfloat16",)
    assert changes([new], [old]) == [(False, "Signatures added: 1.", "ascend910b", "ascend950")]


@pytest.mark.parametrize(
    "new",
    [
        defined(ascend950=support("BF16 BF16", "FLOAT16 FLOAT16", "BF16 BF16")),
        defined(ascend910_95=BOTH),
        defined(file="moved/op_def.cpp", ascend950=BOTH),
        installed(ascend950=BOTH),
    ],
    ids=["column order", "the chip's earlier name", "moved", "installed"],
)
def test_what_no_caller_can_see_is_no_change(new):
    assert changes([defined(ascend950=BOTH)], [new]) == []


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (support("INT8 INT8 BOOL INT8", names="a b c y", kinds=["c"]), [False]),
        (support("INT8 INT8 BOOL INT8", names="a b c y"), [True]),
        (support("INT8 BOOL INT8 INT8", names="a c b y", kinds=["c"]), [True, False]),
        (support("INT8 INT8 INT8", names="a b y", kinds=["b"]), [False]),
        (support("INT8 INT8 INT8", names="a other y"), [True]),
        (support("INT8 INT8", names="a y"), [True]),
    ],
    ids=["optional", "required", "inserted", "made optional", "renamed", "removed"],
)
def test_which_parameter_changes_break(new, expected):
    old = defined(ascend950=support("INT8 INT8 INT8", names="a b y"))
    assert [each[0] for each in changes([old], [defined(ascend950=new)])] == expected


EPS = Attribute("eps", "float", False, 1e-6)


@pytest.mark.parametrize(
    ("attrs", "expected"),
    [
        ([], [(True, "Attribute eps is removed.")]),
        ([Attribute("eps", "float", False, 9.999999974752427e-07)], []),
        (
            [Attribute("eps", "float", False, 1e-5)],
            [(True, "The default of eps was 1e-06, and is 1e-05.")],
        ),
        (
            [Attribute("eps", "float", True)],
            [(True, "eps is now required; its default was 1e-06.")],
        ),
        ([Attribute("eps", "int", False, 0)], [(True, "eps was float, and is int.")]),
        ([EPS, Attribute("n", "int", False, 0)], [(False, "Attribute n is added (optional).")]),
        ([EPS, Attribute("n", "int", True)], [(True, "Attribute n is added (required).")]),
    ],
)
def test_which_attribute_changes_break(attrs, expected):
    old, new = (defined(attrs=tuple(each), ascend950=HALF) for each in ([EPS], attrs))
    assert changes([old], [new]) == expected


def test_each_definition_is_compared_with_its_own_successor():
    old = [defined(ascend950=HALF), experimental(ascend910b=HALF), on_aicpu("INT8 BOOL")]
    assert changes(old, [defined(ascend950=HALF), on_aicpu("INT32 BOOL")]) == [
        (True, "x loses int8.", "aicpu"),
        (True, "One of its definitions is removed.", "ascend910b"),
        (False, "x gains int32.", "aicpu"),
    ]


def test_an_installations_files_are_one_definition():
    new = [installed(ascend910b=HALF), installed(ascend950=HALF)]
    assert changes([installed(ascend950=HALF)], new) == [
        (False, "Now declared for this chip.", "ascend910b")
    ]


def test_a_file_that_was_not_evaluated_removes_nothing():
    old = defined(ascend950=HALF)
    assert changes([old], [], unread=[old.operator.file]) == []
