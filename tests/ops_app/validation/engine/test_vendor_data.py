"""Against outside data: the outputs of the vendor's goldens, and the vendor's case files."""

import json

import numpy as np
import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import read_text
from ops_app.validation.engine.candidates import Simulation
from ops_app.validation.engine.case_files import (
    MAX_CASE_FILE_BYTES,
    from_cells,
    read_cases,
    to_cells,
)
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.folders import find_files
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.runner import run_case
from ops_app.validation.engine.tensor_files import open_tensor


def cases_of(path):
    return read_cases(read_text(path, MAX_CASE_FILE_BYTES), path.name)


def test_every_vector_is_reproduced(shared, opatlas, tmp_path):
    folders = sorted((shared / "validation" / "vectors").iterdir())
    assert folders
    for folder in folders:
        case, out = json.loads((folder / "case.json").read_text()), tmp_path / folder.name
        attributes = [f"--attr={name}={json.dumps(each)}" for name, each in case["attrs"].items()]
        assert opatlas("reference", case["op"], folder, *attributes, "--out", out).status == 0

        expected = find_files(folder, "golden").values()
        assert sorted(path.name for path in out.iterdir()) == [path.name for path in expected]
        for path in expected:
            pair = Pair(*(open_tensor(each).load().ravel() for each in (out / path.name, path)))
            if case["op"] == "StridedSlice" or "e8m0" in path.name:
                assert (out / path.name).read_bytes() == path.read_bytes(), path
            elif "float32" in path.name:
                np.testing.assert_allclose(pair.a, pair.g, rtol=1e-5, err_msg=str(path))
            else:
                assert pair.steps.max() <= 1, path
                assert pair.differs.sum() <= max(1, 0.002 * pair.a.size), path


@pytest.mark.slow
def test_case_files_are_read_and_written_back(corpus):
    paths = sorted(corpus.rglob("ttk_kernel_*.csv"))
    refused = []
    for path in paths:
        try:
            cases = cases_of(path)
        except InputError as error:
            refused.append(error.problems[0])
            continue
        for case in cases[:5]:
            assert repr(from_cells(to_cells(case))) == repr(case)
    assert len(refused) <= 0.01 * len(paths), refused


@pytest.mark.slow
def test_kernels_take_the_vendors_own_cases(corpus):
    for op in ("swiglu_group_quant", "strided_slice", "adam_apply_one", "rms_norm"):
        (path,) = (each for each in corpus.rglob(f"ttk_kernel_{op}*.csv") if op in each.parts)
        small = [case for case in cases_of(path) if case.memory_bytes < 2**21]
        assert small
        for case in small:
            result = run_case(case, find_kernel(op), Simulation())
            assert result.status != "error", (case.name, result.message)
