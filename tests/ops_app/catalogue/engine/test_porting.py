import pytest

from dashboard.files.problems import InputError
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.porting import USUAL_MOVE, port_all, port_listed
from ops_app.catalogue.engine.usage import Use, read_usage, write_usage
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


def port(*definitions, listed=None):
    known = catalogue(*definitions)
    if listed:
        return port_listed(known, Layers(known.get), *USUAL_MOVE, read_usage(listed))
    return port_all(known.entries.values(), *USUAL_MOVE)


def test_each_outcome_and_the_order_of_a_report():
    rows = port(
        defined("Kept", ascend910b=HALF, ascend950=BOTH),
        defined("Ticked", ascend950=HALF, products={"ascend910b": True}),
        defined("Silent", ascend910b=HALF),
        defined("Crossed", ascend910b=HALF, products={"ascend950": False}),
        defined("Narrower", ascend910b=BOTH, ascend950=HALF),
        defined("Elsewhere", ascend950=HALF),
    )
    assert [(row.operator, row.outcome) for row in rows] == [
        ("Narrower", "loses"),
        ("Crossed", "crossed"),
        ("Silent", "unknown"),
        ("Ticked", "uncompared"),
        ("Kept", "kept"),
    ]
    assert rows[0].lost_text == "x, y: bfloat16"
    assert rows[3].target_dtypes == ["DT_FLOAT16"]


def test_a_combination_can_be_lost_though_every_dtype_stays():
    mixed = support("FLOAT16 FLOAT16", "BF16 BF16", "BF16 FLOAT16")
    [row] = port(defined(ascend910b=mixed, ascend950=BOTH))
    assert (row.outcome, row.losses) == ("loses", [])
    assert row.lost_text == "x=bfloat16 y=float16"


def test_a_format_can_be_lost():
    [row] = port(defined(ascend910b=support("FLOAT16/FRACTAL_NZ FLOAT16/NCHW"), ascend950=HALF))
    assert (row.outcome, row.lost_text) == ("formats", "x: FRACTAL_NZ")


def test_dtypes_and_formats_are_told_apart():
    old = support("FLOAT16/FRACTAL_NZ FLOAT16", "INT8 INT8")
    [row] = port(defined(ascend910b=old, ascend950=HALF))
    assert row.lost_text == "x, y: int8; x: FRACTAL_NZ"


def test_a_parameter_that_the_target_lacks_is_no_lost_dtype():
    old = support("FLOAT16 FLOAT16 FLOAT16", names="x bias y")
    [row] = port(defined(ascend910b=old, ascend950=HALF))
    assert (row.outcome, row.losses, row.lost_text) == ("loses", [], "no parameter bias")


@pytest.mark.parametrize(
    "name", ["aclnnAdd", "aclnnInplaceAdd", "aclnnAdds_AddAiCore_Add", "torch_npu.npu_add"]
)
def test_an_api_or_a_kernel_stands_for_its_operator(name):
    both = defined("Add", ascend910b=HALF), defined("InplaceAdd", ascend910b=HALF)
    rows = port(*both, listed=f"{name}=2 inplace_add=1")
    assert [(row.operator, row.listed_as) for row in rows] == [("Add", name), ("InplaceAdd", None)]


def test_an_installed_file_supplies_the_older_chip_under_its_own_names():
    older = support("FLOAT16 FLOAT16", "INT8 INT8", names="input out")
    [row] = port(defined(ascend950=HALF), installed(ascend910b=older))
    assert row.lost_text == "input, out: int8"


def test_nothing_is_lost_that_any_definition_for_the_target_has():
    [row] = port(
        defined(ascend910b=BOTH, ascend950=HALF), installed(ascend950=support("BF16 BF16"))
    )
    assert row.outcome == "kept"


def test_an_experimental_matrix_does_not_stand_for_what_cann_ships():
    [row] = port(
        defined(ascend950=HALF, products={"ascend910b": True}), experimental(ascend910b=BOTH)
    )
    assert row.outcome == "uncompared"


@pytest.mark.parametrize(
    ("listed", "outcome"),
    [("Op", "loses"), ("Op:fp16", "unused"), ("Op:bf16", "loses"), ("Op:fp16 Op", "loses")],
)
def test_a_loss_counts_unless_its_dtypes_are_known_to_be_unused(listed, outcome):
    [row] = port(defined(ascend910b=BOTH, ascend950=HALF), listed=listed)
    assert (row.outcome, row.lost_text) == (outcome, "x, y: bfloat16")


@pytest.mark.parametrize(
    ("lost", "used", "outcome"),
    [
        ("INT8 INT32", "int8", "loses"),
        ("BF16 FLOAT16", "bf16", "loses"),
        ("INT8 INT32", "bf16", "unused"),
        ("INT8 FLOAT16", "fp16", "unused"),
    ],
)
def test_a_list_need_not_have_every_dtype_of_a_lost_signature(lost, used, outcome):
    old = support("FLOAT16 FLOAT16", "BF16 BF16", lost)
    [row] = port(defined(ascend910b=old, ascend950=BOTH), listed=f"Op:{used}")
    assert row.outcome == outcome


def test_a_signature_may_be_in_use_without_its_optional_parameter():
    def matrix(*signatures):
        return support(*signatures, names="x bias y", kinds=["bias"])

    old = matrix("FLOAT16 FLOAT16 FLOAT16", "BF16 FLOAT BF16")
    [row] = port(defined(ascend910b=old, ascend950=matrix("FLOAT16 " * 3)), listed="Op:bf16")
    assert row.outcome == "loses"


@pytest.mark.parametrize(
    ("used", "outcome", "lost"),
    [("fp16", "uncompared", ""), ("fp16+int8", "loses", "int8"), ("bool", "unknown", "")],
)
def test_the_dtypes_in_use_stand_in_for_a_source_that_is_not_declared(used, outcome, lost):
    [row] = port(defined(ascend950=HALF), on_aicpu("BOOL BOOL"), listed=f"Op:{used}")
    assert (row.outcome, row.lost_text) == (outcome, lost)


@pytest.mark.parametrize(
    ("used", "on_cpu", "outcome", "lost"),
    [
        ("fp16+bool", [], "kept", ""),
        ("float64+bool", [], "loses", "float64"),
        ("bool", [], "loses", "bool"),
        ("float64+bool", [on_aicpu("DOUBLE BOOL")], "unknown", ""),
        ("float64+bool", [on_aicpu()], "unknown", ""),
    ],
)
def test_a_dtype_in_use_that_neither_chip_declares_is_not_kept(used, on_cpu, outcome, lost):
    same = support("FLOAT16 BOOL")
    [row] = port(defined(ascend910b=same, ascend950=same), *on_cpu, listed=f"Op:{used}")
    assert (row.outcome, row.lost_text) == (outcome, lost)


@pytest.mark.parametrize(
    "text",
    [
        "- Add\n* MatMulV2\n• Conv2D",
        "1. Add\n2) MatMulV2\n(3) Conv2D",
        "1、Add 2、MatMulV2 ③Conv2D",
        "- [x] `Add`\n- **MatMulV2**\n1.Conv2D",
        "| Add | 12 |\n|---|---|\n| MatMulV2 | 3.5% |\nConv2D: 7",
    ],
)
def test_a_pasted_list_may_have_bullets_and_numbers(text):
    assert list(read_usage(text)) == ["Add", "MatMulV2", "Conv2D"]


@pytest.mark.parametrize(
    "text",
    [
        'OP Type,Total Time(us)\nAdd,"1,250"\nhcom_allReduce_,"1,234,567"\nTotal,"1,235,817"',
        "Name,Type,Accelerator Core,Duration(us)\naclnnAdds_AddAiCore_Add,N/A,N/A,1250\n"
        "hcom_allReduce__868_0_1,N/A,HCCL,9000",
        "Add=1,250, hcom_allReduce_=9",
    ],
    ids=["op_statistic", "level 0", "list"],
)
def test_communication_and_totals_are_no_operators(text):
    assert read_usage(text) == {"Add": Use(1250)}


def test_dtypes_are_taken_from_a_profile_only_where_every_call_has_them():
    usage = read_usage(
        "Type,Duration(us),Input Data Types,Output Data Types\n"
        "Add,1,DT_BF16;DT_UNDEFINED;FLOAT,DT_BF16\nAdd,2,INT64,BOOL\n"
        "Mul,1,FLOAT,FLOAT\nMul,1,N/A,N/A\nAbs,1,FLOAT,\nNeg,1,FLOAT;NOVEL,FLOAT\n"
    )
    assert write_usage(usage) == "Add:float32+bfloat16+int64+bool=3 Mul=2 Abs=1 Neg=1"
    assert read_usage(write_usage(usage)) == usage


def test_a_list_is_ranked_by_time_and_keeps_names_that_the_release_lacks():
    rows = port(
        defined("RmsNorm", ascend910b=HALF),
        defined("Gelu", ascend910b=HALF),
        listed="gelu=1 rms_norm=6 Mine=3",
    )
    assert [(row.operator, row.outcome, row.share) for row in rows] == [
        ("RmsNorm", "unknown", 0.6),
        ("Gelu", "unknown", 0.1),
        ("Mine", "unlisted", 0.3),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Device_id,OP Type,Core Type,Total Time(us)\n0,Add,AI_CORE,1000.5\n0,Mul,AI_CORE,2\n"
        "0,Add,AI_CPU,200\n",
        "Step 7\r\n\r\nop type;total time(us)\r\nAdd;1200,5\r\n;\r\nMul;2\r\n",
        'OP Type,Total Time(us)\nAdd,"1,200.50"\nMul,2\nN/A,N/A\n',
        "Name\tType\tDuration(us)\nk1\tAdd\t1200.5\nk2\tMul\t2\n",
        "OP Type,Total Time（us）\nAdd,1200.5\nMul,2\n",
        "Add=1200.5， Mul=2  # from last week",
    ],
)
def test_a_profile_as_people_save_it(text):
    assert read_usage(text) == {"Add": Use(1200.5), "Mul": Use(2)}
    assert read_usage(write_usage(read_usage(text))) == read_usage(text)


def test_a_list_in_any_spelling_names_each_operator_once():
    assert read_usage("['RmsNorm', \"rms_norm\"]\nAdd") == {"RmsNorm": Use(), "Add": Use()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Add\nKernel,Time(us)\n", "ops:2: 'Time.us.' is not an operator's name"),
        ("OP Type,Total Time(us)\nAdd,soon\n", "ops:2: 'soon' is not a time"),
        ("OP Type,Count\nAdd,1\nall adds,1", "ops:3: 'all adds' is not an operator's name"),
        ("Add\nMul:real", "ops:2: 'real' is not a dtype"),
        ("OP Type,Count\n", "names no operator"),
    ],
    ids=["heading", "time", "name", "dtype", "empty"],
)
def test_a_bad_list_says_where(text, message):
    with pytest.raises(InputError, match=message):
        read_usage(text, "ops")
