import pytest
from msgspec.structs import replace

from ops_app.catalogue.engine.catalogue import Definition
from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.engine.values import Attribute
from tests.ops_app.catalogue.engine.sources import operator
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
        defined(file="op_def.cpp", ascend950=BOTH),
        installed(ascend950=BOTH),
    ],
    ids=["column order", "the chip's earlier name", "a single file", "installed"],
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


def test_an_installations_files_compare_with_one_definition():
    new = [installed(ascend910b=HALF), installed(ascend950=HALF)]
    assert changes([defined(ascend950=HALF)], new) == [
        (False, "Now declared for this chip.", "ascend910b")
    ]


def test_each_of_an_installations_files_is_compared():
    def with_eps(each):
        return replace(each, operator=replace(each.operator, attrs=(EPS,)))

    first, second = installed(ascend910b=HALF), installed(ascend950=HALF)
    assert changes([first, with_eps(second)], [first, second]) == [
        (True, "Attribute eps is removed.")
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "config.DynamicShapeSupportFlag(true)",
            "config.DynamicShapeSupportFlag(false)",
            (True, "dynamicShapeSupport.flag was true, and is false.", "ascend950"),
        ),
        (
            "x.UnknownShapeFormat({FORMAT_ND})",
            "x.UnknownShapeFormat({FORMAT_NCHW})",
            (False, "x.UnknownShapeFormat was ND, and is NCHW.", "ascend950"),
        ),
        (
            "",
            "x.ValueDepend(OPTIONAL)",
            (False, "x.ValueDepend was not set, and is OPTIONAL.", "ascend950"),
        ),
        (
            "x.ValueDepend(OPTIONAL, DependScope::ALL)",
            "x.ValueDepend(OPTIONAL, DependScope::TILING)",
            (False, "x.ValueDepend was OPTIONAL, and is OPTIONAL,TILING.", "ascend950"),
        ),
        ('MC2().HcclGroup("a")', 'MC2().HcclGroup("b")', (False, "MC2 was [a], and is [b].")),
        ("HostCPU()", "", (True, "No longer declared for this chip.", "host_cpu")),
        (
            "AICPU()",
            'AICPU().ComputeCost("5")',
            (False, "opInfo.computeCost was 100, and is 5.", "aicpu"),
        ),
    ],
)
def test_a_changed_setting_is_a_change(old, new, expected):
    def with_call(call):
        body = 'auto& x = Input("x").DataType({DT_INT8}); OpAICoreConfig config;'
        return [Definition(operator(f'{body} {call}; AICore().AddConfig("ascend950", config);'))]

    assert changes(with_call(old), with_call(new)) == [expected]


def test_a_setting_that_was_not_recorded_is_no_change():
    recorded = replace(HALF, inputs=(replace(HALF.inputs[0], options=(("ValueDepend", "A"),)),))
    assert changes([defined(ascend950=HALF)], [defined(ascend950=recorded)]) == []


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (
            experimental(ascend950=HALF, products={"ascend910b": True}),
            (True, "It moves to experimental/, which CANN does not ship."),
        ),
        (
            defined(file="nn/op_def.cpp", ascend950=HALF, products={"ascend910b": True}),
            (False, "It moves from math/op/op_host to nn."),
        ),
        (
            defined(ascend950=HALF, products={"ascend910b": False}),
            (True, "The README now crosses this chip out.", "ascend910b"),
        ),
    ],
)
def test_its_place_and_its_readmes_table_count(new, expected):
    assert changes([defined(ascend950=HALF, products={"ascend910b": True})], [new]) == [expected]


def test_a_file_that_was_not_evaluated_removes_nothing():
    old = defined(ascend950=HALF)
    assert changes([old], [], unread=[old.operator.file]) == []
