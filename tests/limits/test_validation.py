import sys

import numpy as np
import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import GIB, MIB
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from dashboard.progress import no_progress
from dashboard.storage import stored_names
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.engine.external.discovery import find_scripts
from ops_app.validation.engine.external.processes import Child, Limits
from ops_app.validation.models import Suite
from ops_app.validation.suites import save_suite
from ops_app.validation.tasks.data import start_data
from tests.support.limits import capped, refusal

HEADER = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,attributes\n"
TENSORS = "A case's tensors, its inputs as float64, one output or one tensor file"


def row(name="a", op="rms_norm", shapes="((8,), (8,))", dtype="float32", outputs="", attributes=""):
    return f'{name},{op},"{shapes}",{dtype},"{outputs}","{attributes}"\n'


def rows(count, **cells):
    return "".join(row(f"case{n}", **cells) for n in range(count))


def past(what, make_rows, message):
    return pytest.param(make_rows, message, marks=refusal("Validation", what), id=message)


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.mark.parametrize(
    ("make_rows", "message"),
    [
        past("Case file", lambda: row() * (32 * MIB // len(row()) + 1), "32 MiB"),
        past("Cases in a suite", lambda: rows(10_001), "at most 10,000 cases"),
        past("Cases in a suite", lambda: "a\n" * (15 * MIB), "there may be at most"),
        past(
            "Tensors in a case file", lambda: rows(1500, shapes="(1,)," * 4096), "500,000 tensors"
        ),
        past("Cell of a case file", lambda: row(attributes="1" * 250_001), "longer than 250,000"),
        past("Name of a case, operator or suite", lambda: row("n" * 256), "longer than 255"),
        past("Name of a case, operator or suite", lambda: row(op="n" * 256), "op_name: is longer"),
        past(
            "Nesting of a value in a cell", lambda: row(attributes="[" * 18 + "]" * 18), "16 deep"
        ),
        past(
            "Nesting of a value in a cell", lambda: row(attributes="-" * 240_000 + "1"), "literal"
        ),
        past("Inputs or outputs of a case", lambda: row(shapes="(1,)," * 4097), "4,096 tensors"),
        past(
            "Inputs or outputs of a case", lambda: row(outputs="ELEWISE," * 4097), "4,096 outputs"
        ),
        past("A tensor's shape", lambda: row(shapes=f"({(1,) * 33},)"), "at most 32 axes"),
        past("A tensor's shape", lambda: row(shapes=f"({(0, 2**56)},)"), "2^56 elements"),
    ],
)
def test_a_case_file_past_a_limit_makes_no_suite(db, tmp_path, make_rows, message):
    path = tmp_path / "cases.csv"
    path.write_text(HEADER + make_rows())
    with capped():
        [problem] = import_paths([path], Batch())["problems"]
    assert message in problem["message"]
    assert not Suite.objects.exists()


@refusal("Validation", "Cases in a file that a command runs")
def test_a_command_refuses_a_file_of_millions_of_rows(opatlas, tmp_path):
    (tmp_path / "cases.csv").write_text(HEADER + "a\n" * (15 * MIB))
    with capped():
        assert (
            "at most 100,000 cases" in opatlas("validate", tmp_path / "cases.csv", "--simulate").err
        )


@refusal("Validation", "Name of a case, operator or suite")
def test_a_suite_with_too_long_a_name_is_refused(engineer):
    with capped():
        page = engineer.post(
            "/validation/suites/new/", {"name": "n" * 256, "cases": HEADER + row()}
        )
    assert "at most 255 characters" in page.text
    assert not Suite.objects.exists()


@refusal("Validation", TENSORS)
def test_a_case_that_is_too_large_is_an_error_before_allocation(opatlas, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text(HEADER + row(shapes=f"(({2**28}, 8), (8,))"))
    with capped():
        simulated = opatlas("validate", path, "--simulate")
        prepared = opatlas("prepare", path, "--out", tmp_path / "out")
    assert (simulated.status, prepared.status) == (1, 2)
    assert "over the limit of 8 GiB" in simulated.out
    assert not (tmp_path / "out").exists()


@refusal("Validation", TENSORS)
def test_a_simulation_that_is_too_large_in_float64_is_refused_before_allocation(opatlas, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text(HEADER + row(shapes=f"(({2**27}, 8), (8,))", dtype="float16"))
    with capped():
        assert "the inputs in float64 would take" in opatlas("validate", path, "--simulate").out


@refusal("Validation", TENSORS)
def test_an_output_that_broadcasts_too_far_is_refused(opatlas, tmp_path):
    for index, shape in enumerate([(50_000, 1), (50_000,), *[(1,)] * 8]):
        np.save(tmp_path / f"input_{index}_float32.npy", np.ones(shape, np.float32))
    with capped():
        refused = opatlas("reference", "AdamApplyOne", tmp_path)
    assert "an output would take 9.313 GiB, over the limit of 8 GiB" in refused.err
    assert not list(tmp_path.glob("golden*"))


@refusal("Validation", TENSORS)
def test_a_tensor_file_that_is_too_large_is_not_loaded(opatlas, tmp_path):
    sparse(tmp_path / "input_0_float32.bin", 8 * GIB + 4)
    with capped():
        assert "over the limit of 8 GiB" in opatlas("reference", "RmsNorm", tmp_path).err


@refusal("Validation", "Header of a `.npy` file")
def test_a_long_npy_header_is_refused(opatlas, tmp_path):
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}".ljust(10_001)
    path = tmp_path / "long.npy"
    path.write_bytes(b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header)
    with capped():
        assert "header of over 10,000 bytes" in opatlas("compare", path, path).err


@refusal("Validation", "One download of inputs and goldens")
def test_too_much_data_is_refused(engineer, run_jobs):
    cases = read_cases(HEADER + rows(17, shapes=f"(({2**25}, 8), (8,))"), "")
    job = start_data(save_suite(Suite(), "large", cases, None), engineer.user)
    with capped():
        run_jobs()
    assert "over the limit of 16 GiB for one download" in engineer.get(job.url).text
    assert not list(stored_names("validation"))


@refusal("Validation", "Golden script")
def test_a_golden_script_that_is_too_large_is_left_out(tmp_path):
    script = '__golden__ = {"kernel": {"op": "golden"}}\n'
    (tmp_path / "golden.py").write_text(script.ljust(4 * MIB + 1))
    with capped():
        scripts, [problem] = find_scripts(tmp_path)
    assert not scripts
    assert "4 MiB" in problem.message


def run(code, folder, seconds):
    command = [sys.executable, "-S", "-c", code]
    Child("it", command, folder, Limits(seconds, 200 * MIB)).finish(no_progress)


@refusal("Validation", "Time for a command, or one call of a script")
def test_a_hang_is_stopped(tmp_path):
    with capped(), pytest.raises(InputError, match="stopped at its limit of 1 s"):
        run("import time; time.sleep(600)", tmp_path, seconds=1)


@refusal("Validation", "Memory of a command or script")
def test_memory_is_limited(tmp_path):
    with capped(), pytest.raises(InputError, match="MemoryError"):
        run("bytearray(400 * 2**20)", tmp_path, seconds=60)
