import json
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace

from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.edges import Column, Edge
from ops_app.validation.engine.folders import write_tensors
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.runner import write_case_data

SWIGLU = find_kernel("SwigluGroupQuant").propose(
    Column(("bfloat16",), ("float4_e2m1", "float8_e8m0", "bfloat16")), Edge.UNALIGNED_TAIL
)
NORM = Case("norm", "rms_norm", (Input("float32", (4, 8)), Input("float32", (8,))))


@pytest.fixture
def dumps(tmp_path):
    """Lays out cases as a faultless device would leave them."""

    def write(case):
        folder = write_case_data(case, find_kernel(case.op), tmp_path)
        for golden in folder.glob("golden_*__shape_*"):
            golden.rename(folder / f"output{golden.name[6:].split('__')[0]}.bin")
        return folder

    return write


@pytest.fixture
def validate(opatlas, tmp_path):
    def run(cases, *options):
        (tmp_path / "cases.csv").write_text(write_cases(cases))
        outcome = opatlas("validate", tmp_path / "cases.csv", "--outputs", tmp_path, *options)
        return outcome.status, json.loads(outcome.out)[
            "cases"
        ] if "--json" in options else outcome.out

    return run


def flip(path, offset, mask=0x40):
    data = bytearray(path.read_bytes())
    data[offset] ^= mask
    path.write_bytes(data)


def test_faultless_outputs_pass_with_or_without_their_inputs(dumps, validate):
    folders = [dumps(SWIGLU), dumps(NORM)]
    assert validate([SWIGLU, NORM])[0] == 0
    for folder in folders:
        for path in folder.glob("input_*"):
            path.unlink()
    status, cases = validate([SWIGLU, NORM], "--json")
    assert status == 0
    assert [output["status"] for output in cases[0]["outputs"]] == ["passed", "passed", "skipped"]


def test_input_files_are_used_in_place_of_the_seed(dumps, validate):
    dumps(replace(NORM, seed=5))
    status, (case,) = validate([NORM], "--json")
    assert (status, case["given_inputs"]) == (0, [0, 1])


def test_one_wrong_element_fails_there_but_rows_beyond_the_groups_do_not(dumps, validate):
    y = dumps(SWIGLU) / "output_0_float4_e2m1.bin"
    flip(y, -1)
    assert validate([SWIGLU])[0] == 0
    flip(y, 200)
    status, text = validate([SWIGLU])
    assert status == 1
    assert "Only element [1, 17] is wrong." in text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "output_0_float32.bin (or .npy) is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4]), "holds 124 bytes"),
        (lambda path: path.rename(path.with_name("output_0_int32.bin")), "is named as int32"),
        (lambda path: path.with_name("input_0_float32.bin").write_bytes(b""), "holds 0 bytes"),
        (lambda path: path.parent.rename(path.parent.with_name("other")), "no folder norm"),
    ],
)
def test_a_faulty_file_is_an_error_of_that_case_alone(dumps, validate, spoil, cause):
    dumps(SWIGLU)
    spoil(dumps(NORM) / "output_0_float32.bin")
    status, (bad, good) = validate([NORM, SWIGLU], "--json")
    assert (status, bad["status"], good["status"]) == (1, "error", "passed")
    assert cause in bad["message"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": (Input("float32", (10**6, 10**6)),) * 2}, "over the limit"),
        ({"op": "Unknown"}, "Unknown has no reference"),
        ({"outputs": (Output("float16", None),)}, "output 0 is float16, but it is float32"),
        ({"outputs": (Output("float32", (8, 4)),)}, "has shape 8x4, but it has 4x8"),
        ({"outputs": (Output("float32", None),) * 3}, "has 3 outputs, but the operator has 2"),
        ({"standard": "cross_check"}, "third_0_float32.bin (or .npy) is missing"),
    ],
)
def test_a_case_that_cannot_be_run_is_an_error(db, dumps, validate, change, cause):
    dumps(NORM)
    status, (case,) = validate([replace(NORM, **change)], "--json")
    assert (status, case["status"]) == (1, "error")
    assert cause in case["message"]


def test_stored_goldens_stand_in_for_a_missing_kernel(validate, tmp_path):
    for role, value in (("golden", 1), ("output", 2)):
        write_tensors(tmp_path / "norm", role, {0: np.full(3, value, np.int8)})
    case = replace(NORM, op="Unknown")
    assert validate([case])[0] == 1
    assert validate([case], "--standard", "quant")[0] == 0


def test_a_run_that_compares_nothing_is_not_green(validate, tmp_path):
    cases = [replace(NORM, enabled=False), replace(SWIGLU, soc_series=("Ascend950",))]
    status, results = validate(cases, "--json", "--chip", "910B", "--junit", tmp_path / "j.xml")
    assert (status, [each["status"] for each in results]) == (1, ["skipped", "skipped"])
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("errors") == "1"


def test_junit_has_one_test_for_each_case(dumps, validate, tmp_path):
    dumps(SWIGLU)
    flip(dumps(NORM) / "output_0_float32.bin", 3)
    cases = [
        SWIGLU,
        NORM,
        replace(NORM, name="<b>&\uffff"),
        replace(NORM, name="off", enabled=False),
    ]
    validate(cases, "--junit", tmp_path / "reports" / "junit.xml")
    tests = list(ElementTree.parse(tmp_path / "reports" / "junit.xml").iter("testcase"))
    assert [[each.tag for each in test] for test in tests] == [
        [],
        ["failure"],
        ["error"],
        ["skipped"],
    ]
    assert "Only element [0, 0] is wrong." in tests[1][0].text
    assert tests[2].get("name").startswith("<b>&")


def test_a_simulation_says_that_it_is_one(opatlas, tmp_path):
    (tmp_path / "cases.csv").write_text(write_cases([NORM]))
    outcome = opatlas("validate", tmp_path / "cases.csv", "--simulate")
    assert (outcome.status, outcome.out.splitlines()[0]) == (0, "Simulation: no device was run")
    assert opatlas("validate", tmp_path / "cases.csv").status == 2


def test_a_failed_case_can_keep_its_tensors(dumps, validate, tmp_path):
    flip(dumps(NORM) / "output_1_float32.bin", 3)
    assert validate([NORM], "--keep", tmp_path)[0] == 2
    validate([NORM], "--keep", tmp_path / "kept")
    roles = sorted(path.name.split("_")[0] for path in (tmp_path / "kept/norm").iterdir())
    assert roles == ["golden"] * 2 + ["input"] * 2 + ["output"] * 2


def test_reference_writes_goldens_beside_the_inputs(db, opatlas, tmp_path):
    np.save(tmp_path / "input_0_int8.npy", np.arange(6, dtype=np.int8))
    for index, value in ((1, 4), (2, 0), (3, -2)):
        np.int32([value]).tofile(tmp_path / f"input_{index}_int32.bin")
    assert opatlas("reference", "StridedSlice", tmp_path, "--attr", "end_mask=1").status == 0
    assert (tmp_path / "golden_0_int8__shape_3.bin").read_bytes() == bytes([4, 2, 0])
    for arguments, cause in [
        (["Nope"], "has no reference kernel"),
        (["StridedSlice", "--attr", "end_mask=x"], "JSON literal"),
        (["RmsNorm"], "there are 4 inputs"),
    ]:
        outcome = opatlas("reference", arguments[0], tmp_path, *arguments[1:])
        assert outcome.status == 2
        assert cause in outcome.err
    assert (tmp_path / "golden_0_int8__shape_3.bin").exists()


def test_compare_takes_dtype_and_shape_from_whichever_file_has_them(opatlas, tmp_path):
    golden, dump = tmp_path / "golden.npy", tmp_path / "dump.bin"
    np.save(golden, np.ones((2, 3), np.float16))
    np.ones(6, np.float16).tofile(dump)
    assert opatlas("compare", dump, golden).status == 0
    flip(dump, 9, 0x01)
    outcome = opatlas("compare", dump, golden, "--json")
    assert (outcome.status, json.loads(outcome.out)["diagnosis"]["worst"][0]["index"]) == (
        1,
        [1, 1],
    )
    assert "0x3D00" in opatlas("compare", dump, golden).out
    assert opatlas("compare", dump, golden, "--rtol", "0.3").status == 0
    assert "no dtype in its name" in opatlas("compare", dump, dump).err
    assert opatlas("compare", dump, golden, "--shape", "3x2").status == 2


def test_reference_says_which_inputs_have_no_shape(opatlas, tmp_path):
    np.ones(4, np.float32).tofile(tmp_path / "input_0_float32.bin")
    np.save(tmp_path / "input_1_float32.npy", np.ones(4, np.float32))
    outcome = opatlas("reference", "RmsNorm", tmp_path, "--attr", "epsilon=null")
    assert outcome.status == 0
    assert outcome.err.strip().endswith("in the name: input_0_float32.bin")


def test_outputs_of_other_inputs_get_a_hint(dumps, validate):
    for path in dumps(replace(NORM, seed=5)).glob("input_*"):
        path.unlink()
    assert "no input_* files" in validate([NORM])[1]
