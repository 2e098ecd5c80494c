import math

import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine.aclnn_rows import in_call_order
from ops_app.validation.engine.case_files import read_cases, write_cases
from ops_app.validation.engine.cases import Input
from tests.ops_app.validation.atk import atk_file, tensor, value
from tests.ops_app.validation.bench import case_file

ACLNN_HEADER = (
    "testcase_name,api_name,tensor_view_shapes,tensor_dtypes,input_data_ranges,"
    "output_tensor_indexes,output_inplace_indexes\n"
)


def case_of(*inputs, **options):
    [case] = read_cases(atk_file(inputs, **options), "atk.json")
    return case


def test_a_call_keeps_its_order_and_survives_an_export():
    case = case_of(
        [tensor("xs", kind="tensors"), tensor("xs", (4,), "bf16", kind="tensors")],
        value("", "fp16", 3, "scalar"),
        tensor("bias", values="default"),
        [value("dims", "int", 0, "attr_tuple"), value("dims", "int", [1], "attr_tuple")],
        value("dtype", "torch_dtype", ["int32"]),
        acc="md5",
    )
    assert (case.name, case.op, case.standard) == ("case_0", "aclnnAdd", "binary")
    assert case.arguments("ab-") == (
        [["a", "b"], 3.0, "-"],
        {"dims": (0, 1), "dtype": "torch.int32"},
    )
    assert read_cases(write_cases([case]), "cases.csv") == [case]
    assert "torch.add" not in write_cases([case])


@pytest.mark.parametrize(
    ("values", "shape", "data_range"),
    [
        (7, (2, 3), (7, 7)),
        (["-inf"], (2, 3), (-math.inf, -math.inf)),
        ([0, "inf"], (2, 3), (0, math.inf)),
        ("(0, 256]", (2, 3), (1, 256)),
        ({"name": "nd", "mean": [10, 10], "std": [3**0.5, 3**0.5]}, (2, 3), (7, 13)),
        (["null"], (0,), ()),
        ("default", None, ()),
    ],
)
def test_ranges_of_a_tensor(values, shape, data_range):
    assert case_of(tensor(values=values)).inputs == (
        Input("float32", shape, data_range=data_range),
    )


def test_a_value_is_drawn_from_its_range_and_is_the_same_each_time():
    inputs = (
        value("n", "int", [1, 9]),
        value("p", "double", [0, 1]),
        value("m", "string", ["a", "b"]),
    )
    text = atk_file(*[inputs] * 30)
    drawn = [case.attributes for case in read_cases(text, "")]
    assert all(
        type(each["n"]) is int and 1 <= each["n"] <= 9 and 0 < each["p"] < 1 for each in drawn
    )
    assert {each["m"] for each in drawn} == {"a", "b"}
    assert read_cases(text, "", only={"case_17"})[0].attributes == drawn[17]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (atk_file([tensor(dtype="fp17")]), "atk.json: case_0: 'fp17' is not a known dtype"),
        (atk_file([tensor(values=["wide"])]), "case_0: 'wide' is not a range"),
        (atk_file([tensor("x"), tensor("x")]), "two of its inputs have the same name"),
        (atk_file([tensor(shape=[-1])]), r"\$\[0\].inputs\[0\].shape\[0\]"),
        (atk_file([tensor()]).replace('"type":', '"type"'), "atk.json:13: is not an ATK case file"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read_cases(text, "atk.json")


def test_only_the_named_cases_are_evaluated():
    text = case_file("good") + "broken,rms_norm,(,float32\n"
    assert [case.name for case in read_cases(text, "", only={"good"})] == ["good"]
    with pytest.raises(InputError, match="has no case other"):
        read_cases(text, "", only={"other"})


@pytest.mark.parametrize(
    ("indexes", "inputs", "outputs", "order"),
    [
        ('"(-1,)",', [1, 2], [3], "abX"),
        (",", [1, 2], [3], "abX"),
        ('"(1,)",', [1, 3], [2], "aXb"),
        ('"(0,)","(0,)"', [1, 2, 3], [1], "abc"),
    ],
)
def test_an_aclnn_row_is_split_into_inputs_and_outputs(indexes, inputs, outputs, order):
    row = f'a,aclnnMul,"((1,),(2,),(3,))",half,"((0,1),(0,2),(0,3))",{indexes}'
    [case] = read_cases(write_cases(read_cases(ACLNN_HEADER + row, "")), "")
    assert [(each.shape, each.data_range) for each in case.inputs] == [
        ((n,), (0, n)) for n in inputs
    ]
    assert [(each.dtype, *each.shape) for each in case.outputs] == [("float16", n) for n in outputs]
    assert "".join(in_call_order(case.other_cells, "abc"[: len(inputs)], "X")) == order


def test_an_output_index_past_the_tensors_is_refused():
    with pytest.raises(InputError, match="output_tensor_indexes: is not a list of places among 1"):
        read_cases(ACLNN_HEADER + 'a,aclnnMul,"((1,),)",half,,"(1,)",', "")
