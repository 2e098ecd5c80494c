import pytest

from dashboard.files.problems import InputError
from ops_app.catalogue.engine.request import parameter_labels, parse_dtypes
from ops_app.catalogue.engine.support import known_chip, will_it_run
from tests.ops_app.catalogue.trees import defined, entry, experimental, installed, on_aicpu, support

HALF = support("FLOAT16 FLOAT16")
BYTES = support("INT8 INT8")
TICK, CROSS = {"ascend910b": True}, {"ascend910b": False}


@pytest.mark.parametrize(
    ("definitions", "dtype", "expected"),
    [
        ([defined(ascend910b=HALF)], "fp16", ("yes", "aicore")),
        ([defined(ascend910b=HALF)], "int8", ("no", "aicore")),
        ([defined(ascend910b=HALF, products=CROSS)], "fp16", ("yes", "aicore")),
        ([defined(ascend950=HALF)], "fp16", ("unknown", None)),
        ([defined(ascend950=HALF)], "", ("unknown", None)),
        ([defined(ascend950=HALF, products=TICK)], "", ("yes", "readme")),
        ([defined(ascend950=HALF, products=TICK)], "fp16", ("unknown", None)),
        ([defined(ascend950=HALF, products=CROSS)], "fp16", ("unknown", "readme")),
        ([defined(ascend950=HALF), installed(ascend910b=BYTES)], "int8", ("yes", "installed")),
        ([defined(ascend950=HALF), installed(ascend910b=BYTES)], "fp16", ("no", "installed")),
        ([installed(ascend910b=support())], "", ("yes", "installed")),
        ([installed(ascend910b=support())], "fp16", ("unknown", None)),
        ([defined(ascend910b=HALF), installed(ascend910b=support())], "int8", ("unknown", None)),
        ([defined(ascend910b=HALF), on_aicpu("INT8 INT8")], "int8", ("unknown", None)),
        ([defined(ascend950=HALF), on_aicpu("INT8 INT8")], "int8", ("unknown", None)),
        (
            [defined(ascend950=HALF, products=TICK), on_aicpu("INT8 INT8")],
            "int8",
            ("unknown", None),
        ),
        (
            [defined(ascend950=HALF, products=TICK), on_aicpu("INT8 INT8")],
            "bool",
            ("unknown", None),
        ),
        (
            [defined(ascend950=HALF), experimental(ascend910b=BYTES)],
            "int8",
            ("yes", "experimental"),
        ),
        ([defined(ascend950=HALF), experimental(ascend910b=BYTES)], "fp16", ("unknown", None)),
        ([defined(ascend910b=HALF), on_aicpu("INT8 INT8")], "bool", ("no", "aicore")),
        ([defined(ascend910b=HALF), on_aicpu()], "bool", ("unknown", None)),
        ([defined(ascend910b=HALF), defined(ascend910b=BYTES)], "int8", ("unknown", None)),
        ([experimental(ascend910b=BYTES)], "fp16", ("no", "experimental")),
        (
            [defined(ascend950=HALF), experimental(ascend950=HALF, products=CROSS)],
            "",
            ("unknown", None),
        ),
    ],
)
def test_the_verdict_and_what_it_rests_on(definitions, dtype, expected):
    operator = entry(*definitions)
    answer = will_it_run(
        operator, "Atlas A2", parse_dtypes("Op", parameter_labels(operator, "A2"), [dtype])
    )
    assert (answer.verdict, answer.basis) == expected


def test_what_only_the_ai_cpu_lists_is_unknown_and_comes_with_casts():
    answer = will_it_run(
        entry(defined(ascend950=HALF), on_aicpu("INT8 INT8")), "950", {"x": "DT_INT8"}
    )
    assert (answer.verdict, answer.nearest[0].dtypes["x"]) == ("unknown", "DT_FLOAT16")


def test_all_the_evidence_is_named():
    operator = entry(defined(ascend950=HALF, products=TICK), on_aicpu("INT8 INT8"))
    evidence = will_it_run(operator, "910b", {"x": "DT_FLOAT16"}).evidence
    assert [(each.basis, each.verdict, each.line) for each in evidence] == [
        ("aicore", "unknown", None),
        ("readme", "yes", 5),
        ("aicpu", "no", None),
    ]


NORM = entry(
    defined(
        ascend950=support(
            "FLOAT FLOAT FLOAT", "FLOAT16 FLOAT16 FLOAT16", "FLOAT FLOAT16 FLOAT", names="x gamma y"
        )
    )
)


def casts(*words):
    answer = will_it_run(NORM, "950", parse_dtypes("Norm", parameter_labels(NORM, "950"), words))
    return [(each.column, *map(str, each.casts)) for each in answer.nearest]


def test_the_fewest_casts_come_first_and_then_the_lossless():
    assert casts("bf16", "fp16") == [
        (3, "x: bfloat16 → float32"),
        (2, "x: bfloat16 → float16 (lossy)"),
        (1, "x: bfloat16 → float32", "gamma: float16 → float32"),
    ]


@pytest.mark.parametrize(
    ("have", "best"),
    [("DT_DOUBLE", "DT_FLOAT"), ("DT_INT8", "DT_INT32"), ("DT_UINT64", "DT_INT64")],
)
def test_among_equal_casts_the_mildest_comes_first(have, best):
    dtypes = ("FLOAT16", "INT64", "INT32", "FLOAT")
    operator = entry(defined(ascend950=support(*(f"{dtype} {dtype}" for dtype in dtypes))))
    assert will_it_run(operator, "950", {"x": have}).nearest[0].dtypes["x"] == best


def test_an_output_is_cast_after_the_call():
    assert casts("fp16,-,fp32")[0] == (1, "x: float16 → float32")
    assert (2, "y: float16 → float32") in casts("x=fp16", "y=fp32")


def test_a_signature_that_fits_needs_no_neighbours():
    assert casts("gamma=fp16", "x=fp32") == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["beta=fp16"], "no parameter beta; it has x, gamma, y"),
        (["fp16"] * 4, "too many dtypes"),
        (["fp16", "x=fp32"], "x is given twice"),
    ],
)
def test_a_bad_question_says_why(words, message):
    with pytest.raises(InputError, match=message):
        casts(*words)


def test_a_chip_that_nobody_knows_is_a_slip():
    assert known_chip("Ascend910B2", []) == "ascend910b"
    assert known_chip("Newchip", ["newchip"]) == "newchip"
    with pytest.raises(InputError, match="not a known chip"):
        known_chip("ascend9100", [])
