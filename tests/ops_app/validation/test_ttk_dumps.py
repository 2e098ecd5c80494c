import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.ops_app.validation.bench import case_file

X = np.full((4, 64), 1024, np.float32)  # so large that epsilon is lost
ONES = X / 1024


def dump(root, pattern, case, modes, wrong=""):
    """RmsNorm of a constant. TTK saves a device's outputs with no shape."""
    tensors = [("input", modes[0], [X, ONES[0]])]
    tensors += [
        ("output", mode, [ONES.ravel() * (1 + (mode == wrong)), 1 / X[:, 0]]) for mode in modes
    ]
    for role, mode, arrays in tensors:
        for index, array in enumerate(arrays):
            path = root / pattern.format(case=case, role=role, mode=mode, index=index)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, array)


def verdicts(opatlas, tmp_path, text):
    (tmp_path / "cases.csv").write_text(text)
    out = opatlas("validate", tmp_path / "cases.csv", "--outputs", tmp_path / "dump", "--json").out
    return {case["name"]: case["status"] for case in json.loads(out)["cases"]}


@pytest.mark.parametrize(
    "pattern",
    [
        "{case}_{mode}_{role}_{index}.npy",
        "{case}/{role}_{mode}_{index}_float32.npy",
    ],
)
def test_each_case_gets_its_own_files_of_the_first_mode(opatlas, tmp_path, pattern):
    dump(tmp_path / "dump", pattern, "add", ["dyn", "bin"], wrong="bin")
    dump(tmp_path / "dump", pattern, "add_1", ["cst"], wrong="cst")
    found = verdicts(opatlas, tmp_path, case_file("add", "add_1", "other"))
    assert found == {"add": "passed", "add_1": "failed", "other": "error"}


def test_a_case_may_name_the_prefix_of_its_files(opatlas, tmp_path):
    dump(tmp_path / "dump", "{case}_{mode}_{role}_{index}.npy", "p", ["fail"])
    header, row = case_file("a").splitlines()
    assert verdicts(opatlas, tmp_path, f"{header},dump_file_prefix\n{row},p") == {"a": "passed"}


def test_loose_files_are_uploaded_without_naming_a_case(engineer, suite, run_jobs, tmp_path):
    for case, wrong in (("first", ""), ("second", "dyn")):
        dump(tmp_path / "dump", "{case}_{mode}_{role}_{index}.npy", case, ["dyn"], wrong)
    files = [
        SimpleUploadedFile(path.name, path.read_bytes()) for path in (tmp_path / "dump").iterdir()
    ]
    engineer.post(f"{suite.get_absolute_url()}run/", {"candidate": "dumps", "uploads": files})
    run_jobs()
    assert [each.status for each in suite.runs.get().results.all()] == ["passed", "failed"]
