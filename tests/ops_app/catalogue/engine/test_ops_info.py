import pytest

from ops_app.catalogue.engine.ops_info import read_ops_info
from ops_app.catalogue.engine.values import Attribute
from tests.ops_app.catalogue.trees import ops_info_json, write

INI = """\
; from an installation
[Op]
input0.name=x
input0.dtype=float16,float
input0.paramType=required
  output0.name = y
output0.dtype=float16, float32
attr.list=axes,keep,mode
attr_axes.type=listInt
attr_axes.paramType=optional
attr_axes.defaultValue=[0,-1]
attr_keep.type=bool
attr_keep.paramType=optional
attr_keep.defaultValue=False
attr_mode.type=str
opFile.value=op%1
"""
JSON = ops_info_json(
    attr={"list": "axes,keep,mode"},
    attr_axes={"type": "listInt", "paramType": "optional", "defaultValue": "[0,-1]"},
    attr_keep={"type": "bool", "paramType": "optional", "defaultValue": "false"},
    attr_mode={"type": "str", "paramType": "required"},
    opFile={"value": "op%1"},
)


@pytest.fixture
def read(tmp_path):
    return lambda text, name="aic-ascend910b-ops-info.ini": read_ops_info(
        write(tmp_path, {name: text}) / name, name
    )


@pytest.mark.parametrize("text", [INI, JSON, "\ufeff" + INI.replace("\n", "\r\n"), "\ufeff" + JSON])
def test_both_forms_give_the_same_operator(read, text):
    [operator] = read(text, "aic-ascend910_93-ops-info-nn.ini").operators
    chip = operator.socs["ascend910_93"]
    assert [(p.name, p.dtypes) for p in chip.inputs + chip.outputs] == [
        ("x", ("DT_FLOAT16", "DT_FLOAT")),
        ("y", ("DT_FLOAT16", "DT_FLOAT")),
    ]
    assert chip.config == {"opFile.value": "op%1"}
    assert operator.attrs == (
        Attribute("axes", "list_int", False, (0, -1)),
        Attribute("keep", "bool", False, False),
        Attribute("mode", "str", True),
    )


def test_inputs_are_in_the_order_of_their_numbers(read):
    more = {f"input{i}": {"name": f"x{i}"} for i in (10, 2, 1)}
    [operator] = read(ops_info_json(**more)).operators
    assert [each.name for each in operator.inputs] == ["x", "x1", "x2", "x10"]


def test_the_format_null_leaves_the_choice_open(read):
    [operator] = read(ops_info_json(input1={"format": "NULL,NULL"})).operators
    assert operator.inputs[1].formats == ()


def test_a_format_in_lower_case_is_the_same_format(read):
    [operator] = read(ops_info_json(input1={"format": "nd, Fractal_NZ"})).operators
    assert operator.inputs[1].formats == ("ND", "FRACTAL_NZ")


def test_json_under_a_stray_line_is_called_bad_json(read):
    assert "not valid JSON" in read(f"// mine\n{JSON}", "aic-a-ops-info.json").problem.message


def test_a_renamed_file_takes_its_chip_from_its_folder(read):
    assert list(read(JSON, "ascend310p/ops.json").operators[0].socs) == ["ascend310p"]
    assert "does not name its chip" in read(JSON, "other/ops.json").problem.message


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('{\n"Op": {,}}', 2, "not valid JSON"),
        ('{"Op": [1]}', 1, "not an ops-info file"),
        ('{"Op":' * 100_000, 1, "not an ops-info file"),
        ("[Op]\ninput0.name=x\nwhat\n", 3, "expected [Operator]"),
        ("input0.name=x\n", 1, "expected [Operator]"),
        ("[Op]\n[Op]\n", 2, "a second time"),
        ("", 1, "lists no operator"),
        (ops_info_json(input1={"dtype": "bool"}), 2, "'Op': its dtype and format lists are of"),
        ("\n[Op]\ninput0.paramType=often\n", 2, "unknown paramType"),
        (ops_info_json(name="a\0b"), 1, "no name for an operator"),
        (ops_info_json(opFile={"value": "\ud800"}), 1, "not an ops-info file"),
        (ops_info_json(attr={"list": "axis"}), 2, "there is no attr_axis"),
        (ops_info_json(input1={"DType": "bool"}), 2, "write DType as dtype"),
        (ops_info_json(dtypes="float16."), 2, "'float16.' is not a dtype"),
        (ops_info_json(input1={"name": "x\0"}), 2, "no name for a parameter"),
    ],
    ids=range(15),
)
def test_a_bad_file_gives_no_operators_and_says_why(read, text, line, message):
    reading = read(text)
    assert (reading.operators, reading.problem.line) == ((), line)
    assert message in reading.problem.message


def test_a_comment_after_a_value_is_no_part_of_it(tmp_path):
    path = tmp_path / "aic-ascend950-ops-info.ini"
    path.write_text("[Op]\ninput0.name=x  # checked\ninput0.dtype=float # and no other\n")
    (parameter,) = read_ops_info(path, path.name).operators[0].inputs
    assert (parameter.name, parameter.dtypes) == ("x", ("DT_FLOAT",))


def test_a_parameter_in_other_letter_case_is_not_silently_dropped(tmp_path):
    path = tmp_path / "aic-ascend950-ops-info.ini"
    path.write_text("[Op]\nInput0.name=x\n")
    assert "write Input0 as input0" in read_ops_info(path, path.name).problem.message
